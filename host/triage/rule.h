// A suppression, from either file format.

#ifndef WARPSAN_HOST_TRIAGE_RULE_H_
#define WARPSAN_HOST_TRIAGE_RULE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/report/report.h"
#include "host/triage/pattern.h"

namespace warpsan {

// What an access is called, apart from its line or offset. Many accesses share these.
struct SiteNames {
  struct Scope {
    std::string function;
    std::string plain_function;  // See PlainName.
    std::string file;
  };

  const Scope& location() const { return frames[toolkit_frames]; }

  // Innermost first. In a Python program, those of the host call stack follow.
  std::vector<Scope> frames;
  size_t first_python_frame = 0;  // Or their number.
  size_t toolkit_frames = 0;      // How many of them lie inside location().
  Scope kernel;                   // Empty for a host call.
  std::string brief_kernel;
  std::string mangled_kernel;
  std::string library;     // Which issued the launch or made the call. Empty if that is unknown.
  bool is_shared = false;  // The memory.
};

// A line, or for code without lines an offset, as one number.
inline int64_t PositionOfOffset(uint32_t offset) { return -1 - int64_t{offset}; }
inline int64_t PositionOf(const Frame& frame) {
  return frame.has_line() ? frame.line : PositionOfOffset(frame.offset);
}

// An access matches if all of these hold.
struct SitePattern {
  std::optional<int64_t> position;  // Of its location.
  // With this, the position is a line of that file, and may be any in the host call stack instead.
  std::optional<Pattern> file_of_line;
  std::vector<std::function<bool(const SiteNames&)>> name_tests;
  std::vector<std::function<bool(const SiteNames&, const ReportedAccess&)>> access_tests;
};

struct Rule {
  UnusedEntry origin;
  std::function<bool(const Report&)> covers;  // Its kind, level and memory.
  SitePattern site;                           // For either access.
  std::vector<SitePattern> partners;          // Unless it is empty, one is for the other access.
};

// What a suppression file holds.
struct ParsedRules {
  std::vector<Rule> rules;
  std::vector<std::pair<std::optional<Gap>, Rule>> excuses;  // Each for one reason, or for any.
  std::vector<std::string> notes;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_TRIAGE_RULE_H_
