// What `warpsan provoke` has made of a race.

#ifndef WARPSAN_HOST_REPORT_PROVOCATION_H_
#define WARPSAN_HOST_REPORT_PROVOCATION_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpsan {

// A run in which the two accesses were made in a chosen order.
struct ProvokedRun {
  friend bool operator==(const ProvokedRun&, const ProvokedRun&) = default;

  // What the read saw; or if both accesses write, what memory kept.
  std::optional<uint64_t> value;
  int status = 0;
  // The first line of output that depends on the order. Empty if this run has no such line.
  std::optional<std::string> output;
};

struct Provocation {
  enum class Outcome : uint8_t { kDiffered, kSame, kNeverMet, kNotReached, kCannotHold };
  static constexpr auto kOutcomeNames = std::to_array<std::string_view>(
      {"differed", "same", "never-met", "not-reached", "cannot-hold"});

  friend bool operator==(const Provocation&, const Provocation&) = default;

  Outcome outcome = Outcome::kCannotHold;
  uint32_t bytes = 0;  // Of a value.
  // If the accesses met, two: each with that access of the report first.
  std::vector<ProvokedRun> runs;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_REPORT_PROVOCATION_H_
