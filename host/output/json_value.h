// Takes typed values out of parsed JSON, and names the field that is missing or wrong.

#ifndef WARPSAN_HOST_OUTPUT_JSON_VALUE_H_
#define WARPSAN_HOST_OUTPUT_JSON_VALUE_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsan {

struct JsonTree {
  enum class Type : uint8_t { kNull, kBoolean, kNatural, kString, kArray, kObject, kOther };

  struct Node {
    Type type = Type::kNull;
    size_t parent = 0;
    size_t end = 0;       // The index after its last descendant.
    uint64_t place = 0;   // Among its parent's children.
    uint64_t number = 0;  // Its value, or how many children it has had.
    std::string key;
    std::string text;
  };

  std::vector<Node> nodes;  // In the document's order.
  std::string complaint;    // The first one.
};

// A method that does not find what it asks for leaves a complaint in the tree and returns a
// default. So a reader goes straight on, and looks for a complaint at its end.
class JsonValue {
 public:
  JsonValue(JsonTree& tree, size_t index) : tree_(&tree), index_(index) {}

  JsonValue operator[](std::string_view key) const;

  // For a member that earlier releases did not write.
  bool Has(std::string_view key) const { return Find(key) != kMissing; }

  // True also of a member that is missing.
  bool is_null() const { return index_ == kMissing || node().type == JsonTree::Type::kNull; }

  bool Boolean() const;
  std::string Text() const;
  std::string TextOrEmpty() const { return is_null() ? "" : Text(); }

  // Never negative.
  template <typename Integer = uint64_t>
  Integer Number() const {
    return static_cast<Integer>(NumberUpTo(std::numeric_limits<Integer>::max()));
  }
  uint64_t NumberUpTo(uint64_t limit) const;

  template <typename Enum>
  Enum Name(std::optional<Enum> (*named)(std::string_view)) const {
    const std::optional<Enum> value = named(Text());
    if (!value.has_value()) RefuseName();
    return value.value_or(Enum());
  }

  template <typename Element>
  std::vector<Element> List(Element (*read)(JsonValue)) const {
    std::vector<Element> list;
    if (!Expect(JsonTree::Type::kArray, "an array")) return list;
    for (size_t at = index_ + 1; at < node().end; at = tree_->nodes[at].end) {
      list.push_back(read(JsonValue(*tree_, at)));
    }
    return list;
  }

  // `problem` follows the field's name, as in "reports[3].count" "is too large".
  void Complain(std::string_view problem) const;
  void RefuseName() const;

 private:
  static constexpr size_t kMissing = std::numeric_limits<size_t>::max();

  const JsonTree::Node& node() const { return tree_->nodes[index_]; }
  size_t Find(std::string_view key) const;
  bool Expect(JsonTree::Type type, std::string_view what) const;
  std::string Path() const;

  JsonTree* tree_;
  size_t index_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_OUTPUT_JSON_VALUE_H_
