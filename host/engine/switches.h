// What warpsan's own developers can change about a check, to measure it.

#ifndef WARPSAN_HOST_ENGINE_SWITCHES_H_
#define WARPSAN_HOST_ENGINE_SWITCHES_H_

#include <chrono>
#include <cstdint>
#include <ostream>
#include <string_view>
#include <vector>

#include "shadow/trace/optimizations.h"

namespace warpsan {

// As --disable takes them, in the order of Optimization.
inline constexpr const char* kOptimizationNames[] = {
    "shared-sieve", "global-sieve",   "group-sieve",       "muting",        "insertion",
    "deferral",     "block-retiring", "idle-skipping",     "poll-skipping", "release-cache",
    "short-walks",  "word-lists",     "tile-memo",         "line-skipping", "read-marks",
    "early-drain",  "beacon-cache",   "footprint-skipping"};
static_assert(sizeof(kOptimizationNames) / sizeof(const char*) ==
              static_cast<uint32_t>(Optimization::kFootprintSkipping) + 1);

// Adds up the time of each step of the analysis, over all contexts. It works like a stopwatch with
// laps, so steps cannot nest.
class StepTimers {
 public:
  void Start() { lap_start_ = Clock::now(); }

  // The time since the last call of either method was that step's. `step` is a literal.
  void Lap(std::string_view step);

  // A line for each step, in the order in which they first ran.
  void Print(std::ostream& out) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Timer {
    std::string_view step;
    std::chrono::duration<double, std::milli> total{};
    uint64_t calls = 0;
  };

  std::vector<Timer> timers_;
  Clock::time_point lap_start_ = Clock::now();
};

struct Switches {
  Optimizations optimizations;
  // If not null, it outlives the check. Each step is then waited for, which slows a GPU down.
  StepTimers* timers = nullptr;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_SWITCHES_H_
