#include "host/recording/entry_codec.h"

#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <type_traits>

#include "host/recording/cbor_shape.h"
#include "host/recording/entry_fields.h"
#include "host/report/vocabulary.h"

namespace warpsan {
namespace {

using Json = nlohmann::json;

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
  static Json Convert(StreamKind kind) { return NameOf(kind); }
  static Json Convert(OperationKind kind) { return NameOf(kind); }
  static Json Convert(SyncObject::Kind kind) { return kPartyKinds.at(static_cast<size_t>(kind)); }
  static Json Convert(Ordered::Kind kind) { return kOrderKinds.at(static_cast<size_t>(kind)); }
  template <typename Part>
  static Json Convert(const std::vector<Part>& parts) {
    Json array = Json::array();
    for (const Part& part : parts) array.push_back(Convert(part));
    return array;
  }
  template <typename Part>
  requires std::is_aggregate_v<Part>
  static Json Convert(Part part) {
    Json object;
    Writer writer(object);
    DescribePart(writer, part);
    return object;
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
  static void Convert(const Json& json, StreamKind& kind) {
    kind = StreamKindNamed(json.get<std::string>()).value();
  }
  static void Convert(const Json& json, OperationKind& kind) {
    kind = OperationKindNamed(json.get<std::string>()).value();
  }
  static void Convert(const Json& json, SyncObject::Kind& kind) {
    kind = Named<SyncObject::Kind>(kPartyKinds, json.get<std::string>()).value();
  }
  static void Convert(const Json& json, Ordered::Kind& kind) {
    kind = Named<Ordered::Kind>(kOrderKinds, json.get<std::string>()).value();
  }
  template <typename Part>
  static void Convert(const Json& json, std::vector<Part>& parts) {
    for (const Json& element : json) Convert(element, parts.emplace_back());
  }
  template <typename Part>
  requires std::is_aggregate_v<Part>
  static void Convert(const Json& json, Part& part) {
    Reader reader(json);
    reader.matched_ = true;
    DescribePart(reader, part);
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
