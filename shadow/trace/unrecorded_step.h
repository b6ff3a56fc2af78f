// Synchronization that has no callback: fences, arrivals at a named barrier, commits of bulk
// copies, and the waits for those in code that is not from PTX. A lane counts as having executed
// each one that may lie between two consecutive records of its own.

#ifndef WARPSAN_SHADOW_TRACE_UNRECORDED_STEP_H_
#define WARPSAN_SHADOW_TRACE_UNRECORDED_STEP_H_

#include <cstdint>

#include "shadow/trace/index_sets.h"

namespace warpsan {

inline constexpr int kNamedBarriers = 16;

// What some unrecorded steps do together.
struct Effects {
  static constexpr uint32_t kManyCommits = 15;

  WARPSAN_HD bool has_fence() const { return block_release || device_release || acquire; }
  WARPSAN_HD bool any() const { return Pack() != 0; }

  WARPSAN_HD void Add(Effects other) {
    if (other.has_fence()) is_doubtful = other.is_doubtful && (is_doubtful || !has_fence());
    arrivals |= other.arrivals;
    block_release |= other.block_release;
    device_release |= other.device_release;
    acquire |= other.acquire;
    proxy_fence |= other.proxy_fence;
    awaits_bulk_reads |= other.awaits_bulk_reads;
    const uint32_t sum = commits + other.commits;
    commits = sum < kManyCommits ? sum : kManyCommits;
  }

  // A warp can pass round only integers.
  WARPSAN_HD uint32_t Pack() const {
    return (is_doubtful ? 1U << 25 : 0) | (awaits_bulk_reads ? 1U << 24 : 0) | arrivals << 8 |
           commits << 4 | (proxy_fence ? 8 : 0) | (block_release ? 4 : 0) |
           (device_release ? 2 : 0) | (acquire ? 1 : 0);
  }
  WARPSAN_HD static Effects Unpack(uint32_t bits) {
    return {static_cast<uint16_t>(bits >> 8),
            (bits & 4) != 0,
            (bits & 2) != 0,
            (bits & 1) != 0,
            (bits & 8) != 0,
            static_cast<uint8_t>(bits >> 4 & kManyCommits),
            (bits >> 24 & 1) != 0,
            (bits >> 25) != 0};
  }

  friend bool operator==(const Effects&, const Effects&) = default;

  uint16_t arrivals = 0;  // A bit for each barrier that it may arrive at.
  bool block_release : 1 = false;
  bool device_release : 1 = false;
  bool acquire : 1 = false;  // At device scope. One at block scope compiles to nothing.
  bool proxy_fence : 1 = false;
  uint8_t commits : 4 = 0;             // The most groups of bulk copies that it may commit.
  bool awaits_bulk_reads : 1 = false;  // Of all groups so far.
  bool is_doubtful : 1 = false;        // Nothing tells whether its fences have run.
};

struct UnrecordedStep {
  friend bool operator==(const UnrecordedStep&, const UnrecordedStep&) = default;

  Effects effects{};
  // Those that can reach it at all.
  ThreadSet threads{};
  BlockSet blocks{};
};

// A bit for each step of a function. If it has more, several share a bit and its UnrecordedStep.
using StepMask = uint32_t;
inline constexpr int kStepsPerFunction = 32;

// The steps that an instruction is joined to by a path on which nothing is sure to be recorded.
struct NearbySteps {
  WARPSAN_HD bool lead_anywhere() const { return (ahead | before_sync) != 0; }

  uint32_t first = 0;  // Where the function's steps start among those of all functions.
  StepMask behind = 0;
  StepMask ahead = 0;
  StepMask before_sync = 0;  // Those ahead that lead on to a barrier or a __syncwarp.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_UNRECORDED_STEP_H_
