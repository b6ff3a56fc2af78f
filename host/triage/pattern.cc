#include "host/triage/pattern.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "host/base/status.h"

namespace warpsan {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool IsOneOf(char c, std::string_view set) { return set.find(c) != kNone; }

// Takes one character, or one escape, off the front.
absl::StatusOr<char> TakeCharacter(std::string_view& text) {
  const auto take = [&](size_t length, char c) {
    text.remove_prefix(length);
    return c;
  };
  if (text[0] != '\\') return take(1, text[0]);
  if (text.size() >= 2 && absl::ascii_ispunct(text[1])) return take(2, text[1]);
  if (text.size() >= 4 && IsOneOf(text[1], "xX") && absl::ascii_isxdigit(text[2]) &&
      absl::ascii_isxdigit(text[3])) {
    return take(4, absl::HexStringToBytes({&text[2], 2})[0]);
  }
  return absl::InvalidArgumentError("a backslash must start \\xNN, or come before punctuation");
}

}  // namespace

std::string Escape(std::string_view name) {
  std::string text;
  for (size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    const bool starts_word = at == 0 || name[at - 1] == ' ';
    const bool would_merge =
        (starts_word && c == ' ') || (at + 1 == name.size() && IsOneOf(c, " :"));
    if (!absl::ascii_isprint(c) || would_merge) {
      absl::StrAppendFormat(&text, "\\x%02x", static_cast<uint8_t>(c));
      continue;
    }
    const std::string_view rest = name.substr(at);
    const bool would_separate =
        rest.starts_with("<->") ||
        (rest.starts_with("&&") && rest.size() > 2 && !IsOneOf(rest[2], " ),>"));
    if (IsOneOf(c, "\\*^$=") || (starts_word && IsOneOf(c, "#&<")) || would_separate) text += '\\';
    text += c;
  }
  return text;
}

absl::StatusOr<std::string> Unescape(std::string_view text) {
  std::string name;
  while (!text.empty()) {
    WARPSAN_ASSIGN_OR_RETURN(const char c, TakeCharacter(text));
    name += c;
  }
  return name;
}

std::string NormalPath(const std::string& file) {
  const bool is_normal = file.find("./") == std::string::npos;
  return is_normal ? file : std::filesystem::path(file).lexically_normal().string();
}

absl::StatusOr<Pattern> Pattern::Parse(std::string_view text) {
  Pattern pattern;
  pattern.at_start_ = text.starts_with('^');
  if (pattern.at_start_) text.remove_prefix(1);
  if (text.empty() || text == "$") return absl::InvalidArgumentError("the pattern is empty");
  pattern.pieces_.emplace_back();
  while (!text.empty() && text != "$") {
    const bool is_star = text.starts_with('*');
    WARPSAN_ASSIGN_OR_RETURN(const char c, TakeCharacter(text));
    if (is_star) {
      pattern.pieces_.emplace_back();
    } else {
      pattern.pieces_.back() += c;
    }
  }
  pattern.at_end_ = text == "$";
  return pattern;
}

bool Pattern::Matches(std::string_view name, bool at_start, bool at_end) const {
  if (name.empty() || (at_start && !name.starts_with(pieces_.front()))) return false;
  if (at_start && at_end && pieces_.size() == 1) return name == pieces_.front();
  if (at_end) {
    if (!name.ends_with(pieces_.back())) return false;
    name.remove_suffix(pieces_.back().size());
  }
  for (size_t i = 0; i + (at_end ? 1 : 0) < pieces_.size(); ++i) {
    const size_t found = name.find(pieces_[i]);
    if (found == kNone) return false;
    name.remove_prefix(found + pieces_[i].size());
  }
  return true;
}

std::string Pattern::FileName() const {
  const size_t slash = pieces_.back().rfind('/');
  return slash == kNone && pieces_.size() > 1 ? "" : pieces_.back().substr(slash + 1);
}

bool Pattern::IsTailOf(std::string_view name, std::string_view separator) const {
  if (!name.ends_with(pieces_.back())) return false;
  while (!IsAllOf(name)) {
    const size_t found = name.find(separator);
    if (at_start_ || found == kNone) return false;
    name.remove_prefix(found + separator.size());
  }
  return true;
}

}  // namespace warpsan
