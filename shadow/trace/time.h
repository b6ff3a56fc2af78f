// When a record was made, as far as the order of accesses depends on it.
//
// In a launch that only barriers order, time counts the synchronizations of one block. Otherwise it
// counts the records of the ring, so that the times of different blocks compare.

#ifndef WARPSAN_SHADOW_TRACE_TIME_H_
#define WARPSAN_SHADOW_TRACE_TIME_H_

#include <concepts>
#include <cstdint>

#include "shadow/simt/lanes.h"

namespace warpsan {

enum Time : uint32_t { kNever };
inline constexpr Time kEndOfTime{~uint32_t{0}};

WARPSAN_HD constexpr Time operator+(Time time, std::integral auto steps) {
  return static_cast<Time>(uint32_t{time} + steps);
}
WARPSAN_HD constexpr Time operator-(Time time, std::integral auto steps) {
  return static_cast<Time>(uint32_t{time} - steps);
}

// The block's accesses that barriers and __syncwarp order before some lanes of one warp: those from
// before each of these times.
struct View {
  Time block;
  Time warp;
  // Lanes that they are joined to by a __syncwarp of part of the warp. This may claim too much.
  Time partner_time;
  LaneMask partners;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_TIME_H_
