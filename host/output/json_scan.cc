#include "host/output/json_scan.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"

namespace warpsan {
namespace {

using Type = JsonTree::Type;

// Bounds the memory that a file of nothing but brackets takes.
constexpr size_t kMaxDepth = 1000;

class Scanner final : public nlohmann::json::json_sax_t {
 public:
  Scanner(std::string_view text, std::string_view array, const std::function<void(JsonValue)>& take,
          JsonTree& tree)
      : text_(text), array_(array), take_(take), tree_(tree) {}

  const absl::Status& status() const { return status_; }

  bool null() override { return Leaf(Type::kNull); }
  bool boolean(bool value) override { return Leaf(Type::kBoolean, value ? 1 : 0); }
  bool number_unsigned(uint64_t value) override { return Leaf(Type::kNatural, value); }
  bool number_integer(int64_t /*value*/) override { return Leaf(Type::kOther); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return Leaf(Type::kOther);
  }
  bool binary(binary_t& /*value*/) override { return Leaf(Type::kOther); }
  bool string(std::string& value) override {
    Open(Type::kString).text = value;
    return Close();
  }
  bool key(std::string& value) override {
    key_ = value;
    return true;
  }
  bool start_object(size_t /*size*/) override { return Nest(Type::kObject); }
  bool end_object() override { return Close(); }
  bool start_array(size_t /*size*/) override { return Nest(Type::kArray); }
  bool end_array() override { return Close(); }

  // `position` counts the bytes that were read, the bad one included.
  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    const auto line = 1 + std::ranges::count(text_.substr(0, position - 1), '\n');
    status_ = absl::InvalidArgumentError(absl::StrCat(
        "line ", line, position > text_.size() ? ": the JSON is cut short" : ": not valid JSON"));
    return false;
  }

 private:
  JsonTree::Node& Open(Type type) {
    const size_t parent = open_.empty() ? 0 : open_.back();
    const uint64_t place = open_.empty() ? 0 : tree_.nodes[parent].number++;
    open_.push_back(tree_.nodes.size());
    JsonTree::Node& node = tree_.nodes.emplace_back();
    node.type = type;
    node.parent = parent;
    node.place = place;
    node.key.swap(key_);
    return node;
  }

  bool Close() {
    const size_t index = open_.back();
    open_.pop_back();
    tree_.nodes[index].end = tree_.nodes.size();
    if (open_.size() != 2) return true;
    const JsonTree::Node& parent = tree_.nodes[open_.back()];
    if (parent.type == Type::kArray && parent.key == array_) {
      take_(JsonValue(tree_, index));
      tree_.nodes.resize(index);
    }
    return true;
  }

  bool Leaf(Type type, uint64_t number = 0) {
    Open(type).number = number;
    return Close();
  }

  bool Nest(Type type) {
    Open(type);
    if (open_.size() <= kMaxDepth) return true;
    status_ = absl::InvalidArgumentError("the JSON is nested too deeply");
    return false;
  }

  std::string_view text_;
  std::string_view array_;
  const std::function<void(JsonValue)>& take_;
  JsonTree& tree_;
  std::vector<size_t> open_;
  std::string key_;  // Of the next value.
  absl::Status status_;
};

}  // namespace

absl::Status ScanJson(std::string_view text, std::string_view array,
                      const std::function<void(JsonValue)>& take, JsonTree& tree) {
  Scanner scanner(text, array, take, tree);
  nlohmann::json::sax_parse(text, &scanner);
  return scanner.status();
}

}  // namespace warpsan
