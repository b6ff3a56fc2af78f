// Names and patterns, as suppression files and baselines spell them.

#ifndef WARPSAN_HOST_TRIAGE_PATTERN_H_
#define WARPSAN_HOST_TRIAGE_PATTERN_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace warpsan {

inline constexpr char kPairSeparator[] = " <-> ";
inline constexpr char kTermSeparator[] = " && ";
// Stands for the function of code that has neither lines nor a name, as generated host code has.
inline constexpr char kUnnamedCode[] = "?";

// Printable ASCII that, as a pattern, matches `name` alone, and holds no separator or comment.
std::string Escape(std::string_view name);

// Resolves `\xNN`, and a backslash before punctuation.
absl::StatusOr<std::string> Unescape(std::string_view text);

// A path as patterns are compared with it: without `.` and `..`.
std::string NormalPath(const std::string& file);

// ThreadSanitizer's: `*` is any text, a first `^` the start and a last `$` the end.
class Pattern {
 public:
  static absl::StatusOr<Pattern> Parse(std::string_view text);

  // Nothing matches an empty name, which is one that is not known.
  bool IsFoundIn(std::string_view name) const { return Matches(name, at_start_, at_end_); }
  bool IsAllOf(std::string_view name) const { return Matches(name, true, true); }
  // All of it, or all that follows some `separator`.
  bool IsTailOf(std::string_view name, std::string_view separator) const;

  // The last component of every path that it is a tail of. Empty if that may vary.
  std::string FileName() const;

 private:
  bool Matches(std::string_view name, bool at_start, bool at_end) const;

  std::vector<std::string> pieces_;  // Between the stars.
  bool at_start_ = false;
  bool at_end_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_PATTERN_H_
