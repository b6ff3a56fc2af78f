#include "host/output/json_value.h"

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace warpsan {
namespace {

using Type = JsonTree::Type;

constexpr size_t kMaxQuotedLength = 60;

}  // namespace

size_t JsonValue::Find(std::string_view key) const {
  if (!Expect(Type::kObject, "an object")) return kMissing;
  for (size_t at = index_ + 1; at < node().end; at = tree_->nodes[at].end) {
    if (tree_->nodes[at].key == key) return at;
  }
  return kMissing;
}

JsonValue JsonValue::operator[](std::string_view key) const {
  const size_t member = Find(key);
  if (member == kMissing && index_ != kMissing && tree_->complaint.empty()) {
    tree_->complaint =
        absl::StrCat(Path(), index_ == 0 ? "" : ".", std::string(key), " is missing");
  }
  return {*tree_, member};
}

bool JsonValue::Boolean() const {
  return Expect(Type::kBoolean, "true or false") && node().number != 0;
}

std::string JsonValue::Text() const { return Expect(Type::kString, "a string") ? node().text : ""; }

uint64_t JsonValue::NumberUpTo(uint64_t limit) const {
  if (!Expect(Type::kNatural, "a whole number, 0 or more")) return 0;
  if (node().number <= limit) return node().number;
  Complain(absl::StrCat("must be at most ", limit));
  return 0;
}

void JsonValue::Complain(std::string_view problem) const {
  // A missing value has been complained of.
  if (index_ == kMissing || !tree_->complaint.empty()) return;
  tree_->complaint = absl::StrCat(Path(), " ", std::string(problem));
}

void JsonValue::RefuseName() const {
  Complain(absl::StrCat("has the unknown value \"",
                        absl::CHexEscape(Text().substr(0, kMaxQuotedLength)), "\""));
}

bool JsonValue::Expect(Type type, std::string_view what) const {
  if (index_ != kMissing && node().type == type) return true;
  Complain(std::string("must be ").append(what));
  return false;
}

std::string JsonValue::Path() const {
  std::string path;
  for (size_t at = index_; at != 0; at = tree_->nodes[at].parent) {
    const JsonTree::Node& step = tree_->nodes[at];
    path = tree_->nodes[step.parent].type == Type::kArray
               ? absl::StrCat("[", step.place, "]", path)
               : absl::StrCat(step.parent == 0 ? "" : ".", step.key, path);
  }
  return path;
}

}  // namespace warpsan
