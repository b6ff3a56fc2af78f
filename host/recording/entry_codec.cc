#include "host/recording/entry_codec.h"

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>

#include "host/recording/cbor_shape.h"

namespace warpsan {
namespace {

using Json = nlohmann::json;

// Each Describe names an entry's type and fields once, for writing and for reading. The names are
// the file format: add to them, and change none.

template <typename Archive>
void Describe(Archive& archive, ContextStarted& e) {
  archive.Type("context-started").Field("context", e.context);
}
template <typename Archive>
void Describe(Archive& archive, ContextEnded& e) {
  archive.Type("context-ended").Field("context", e.context);
}
template <typename Archive>
void Describe(Archive& archive, ModuleLoaded& e) {
  archive.Type("module-loaded").Field("module", e.module).Field("cubin", e.cubin);
}
template <typename Archive>
void Describe(Archive& archive, ModuleUnloaded& e) {
  archive.Type("module-unloaded").Field("module", e.module);
}
template <typename Archive>
void Describe(Archive& archive, KernelLoaded& e) {
  archive.Type("kernel-loaded").Field("context", e.context).Field("module", e.module);
  archive.Field("kernel", e.kernel).Field("name", e.name).Field("functions", e.functions);
}
template <typename Archive>
void Describe(Archive& archive, Launched& e) {
  archive.Type("launched").Field("context", e.context).Field("kernel", e.kernel);
  archive.Field("number", e.number).Field("grid", e.grid).Field("block", e.block);
  archive.OptionalField("cluster", e.cluster);
}
template <typename Archive>
void Describe(Archive& archive, LaunchSkipped& e) {
  archive.Type("launch-skipped").Field("name", e.name).Field("reason", e.reason);
}
template <typename Archive>
void Describe(Archive& archive, Allocated& e) {
  archive.Type("allocated").Field("address", e.address).Field("size", e.size).Field("kind", e.kind);
  archive.Field("name", e.name);
}
template <typename Archive>
void Describe(Archive& archive, Freed& e) {
  archive.Type("freed").Field("address", e.address);
}
template <typename Archive>
void Describe(Archive& archive, CheckFailed& e) {
  archive.Type("check-failed").Field("message", e.message);
}
template <typename Archive>
void Describe(Archive& archive, RecordRun& e) {
  archive.Type("records").Field("context", e.context).Field("bytes", e.bytes);
}
template <typename Archive>
void Describe(Archive& archive, RunEnded& e) {
  archive.Type("run-ended").Field("program_status", e.program_status);
}
template <typename Archive, typename... Alternatives>
void Describe(Archive& archive, std::variant<Alternatives...>& variant) {
  archive.OneOf(variant);
}

class Writer {
 public:
  explicit Writer(Json& object) : object_(object) {}

  Writer& Type(const char* name) {
    object_["type"] = name;
    return *this;
  }

  template <typename T>
  Writer& Field(const char* name, const T& value) {
    object_[name] = Convert(value);
    return *this;
  }

  template <typename T>
  Writer& OptionalField(const char* name, const T& value) {
    return Field(name, value);
  }

  template <typename Variant>
  void OneOf(Variant& variant) {
    std::visit([this](auto& alternative) { Describe(*this, alternative); }, variant);
  }

 private:
  static Json Convert(std::integral auto value) { return value; }
  // Names and paths need not be UTF-8, which CBOR demands of text.
  static Json Convert(const std::string& bytes) {
    return Json::binary({bytes.begin(), bytes.end()});
  }
  static Json Convert(const Dim3& dim) { return {dim.x, dim.y, dim.z}; }
  static Json Convert(Gap gap) { return InfoOf(gap).name; }
  static Json Convert(MemoryKind kind) { return NameOf(kind); }
  static Json Convert(const std::vector<FunctionAddress>& functions) {
    Json array = Json::array();
    for (const auto& [name, pc] : functions) array.push_back({{"name", Convert(name)}, {"pc", pc}});
    return array;
  }

  Json& object_;
};

// Reads the fields of the one type whose name the object has. Throws if they are not as expected.
class Reader {
 public:
  explicit Reader(const Json& object) : object_(object) {}

  bool matched() const { return matched_; }

  Reader& Type(const char* name) {
    matched_ = object_.at("type") == name;
    return *this;
  }

  template <typename T>
  Reader& Field(const char* name, T& value) {
    if (matched_) Convert(object_.at(name), value);
    return *this;
  }

  template <typename T>
  Reader& OptionalField(const char* name, T& value) {
    return object_.contains(name) ? Field(name, value) : *this;
  }

  template <typename... Alternatives>
  void OneOf(std::variant<Alternatives...>& variant) {
    (Try<Alternatives>(variant) || ...);
  }

 private:
  template <typename Alternative, typename Variant>
  bool Try(Variant& variant) {
    Describe(*this, variant.template emplace<Alternative>());
    return matched_;
  }

  static void Convert(const Json& json, std::integral auto& value) {
    // The library would cast it, which is undefined if it is out of range.
    if (json.is_number_float()) throw std::invalid_argument("a number is not an integer");
    json.get_to(value);
  }
  static void Convert(const Json& json, std::string& bytes) {
    bytes.assign(json.get_binary().begin(), json.get_binary().end());
  }
  static void Convert(const Json& json, Dim3& dim) {
    Convert(json.at(0), dim.x);
    Convert(json.at(1), dim.y);
    Convert(json.at(2), dim.z);
  }
  static void Convert(const Json& json, Gap& gap) {
    gap = GapNamed(json.get<std::string>()).value();
  }
  static void Convert(const Json& json, MemoryKind& kind) {
    kind = MemoryKindNamed(json.get<std::string>()).value();
  }
  static void Convert(const Json& json, std::vector<FunctionAddress>& functions) {
    for (const Json& element : json) {
      FunctionAddress& function = functions.emplace_back();
      Convert(element.at("name"), function.name);
      Convert(element.at("pc"), function.pc);
    }
  }

  const Json& object_;
  bool matched_ = false;
};

}  // namespace

std::string EncodeEntries(std::vector<Entry> entries) {
  Json array = Json::array();
  for (Entry& entry : entries) {
    Writer writer(array.emplace_back());
    writer.Field("source", entry.source).Field("process", entry.process).OneOf(entry.content);
  }
  std::string bytes;
  Json::to_cbor(array, bytes);
  return bytes;
}

absl::StatusOr<std::vector<Entry>> DecodeEntries(std::string_view bytes) {
  WARPSAN_RETURN_IF_ERROR(CheckCborShape(bytes));
  std::vector<Entry> entries;
  try {
    for (const Json& object : Json::from_cbor(bytes)) {
      Entry& entry = entries.emplace_back();
      Reader reader(object);
      reader.OneOf(entry.content);
      if (!reader.matched()) return absl::DataLossError("it holds an entry of an unknown type");
      reader.Field("source", entry.source).Field("process", entry.process);
    }
  } catch (const std::exception& error) {
    return absl::DataLossError(std::string("it holds a malformed entry: ") + error.what());
  }
  return entries;
}

}  // namespace warpsan
