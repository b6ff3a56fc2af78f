// How a launch's blocks form clusters.
//
// The analysis numbers blocks so that those of a cluster are consecutive, in order of rank. A
// shared address has its block's rank above the offset.

#ifndef WARPSAN_SHADOW_TRACE_CLUSTER_SHAPE_H_
#define WARPSAN_SHADOW_TRACE_CLUSTER_SHAPE_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

inline constexpr uint32_t kMaxClusterSize = 16;
inline constexpr uint32_t kSharedOffsetBits = 24;

WARPSAN_HD constexpr uint64_t SharedAddress(uint32_t rank, uint32_t offset) {
  return uint64_t{rank} << kSharedOffsetBits | offset;
}
WARPSAN_HD constexpr uint64_t RankOfAddress(uint64_t address) {
  return address >> kSharedOffsetBits;
}
WARPSAN_HD constexpr uint32_t OffsetOfAddress(uint64_t address) {
  return address & ((1U << kSharedOffsetBits) - 1);
}

// In a record, rank 0 stands for the block that made it, and the real ranks count from 1.
WARPSAN_HD constexpr uint64_t RecordedRemoteAddress(uint32_t address) {
  return address + SharedAddress(1, 0);
}
WARPSAN_HD constexpr uint64_t ResolveSharedAddress(uint64_t recorded, uint32_t own_rank) {
  return RankOfAddress(recorded) == 0 ? recorded + SharedAddress(own_rank, 0)
                                      : recorded - SharedAddress(1, 0);
}

// The grid is a whole number of clusters in each dimension.
struct ClusterShape {
  WARPSAN_HD uint32_t size() const { return x * y * z; }

  // `linear` has x varying fastest.
  WARPSAN_HD uint32_t NumberOf(uint32_t linear) const {
    if (y * z == 1) return linear;
    const uint32_t at_x = linear % grid_x;
    const uint32_t at_y = linear / grid_x % grid_y;
    const uint32_t at_z = linear / grid_x / grid_y;
    const uint32_t cluster = (at_z / z * (grid_y / y) + at_y / y) * (grid_x / x) + at_x / x;
    return cluster * size() + (at_z % z * y + at_y % y) * x + at_x % x;
  }

  WARPSAN_HD uint32_t LinearOf(uint32_t number) const {
    if (y * z == 1) return number;
    const uint32_t cluster = number / size();
    const uint32_t rank = number % size();
    const uint32_t at_x = cluster % (grid_x / x) * x + rank % x;
    const uint32_t at_y = cluster / (grid_x / x) % (grid_y / y) * y + rank / x % y;
    const uint32_t at_z = cluster / (grid_x / x) / (grid_y / y) * z + rank / x / y;
    return (at_z * grid_y + at_y) * grid_x + at_x;
  }

  // The number of the block of rank 0 in the cluster of block `number`.
  WARPSAN_HD uint32_t FirstOf(uint32_t number) const {
    return size() == 1 ? number : number - number % size();
  }

  uint32_t grid_x = 1;
  uint32_t grid_y = 1;
  uint8_t x = 1;
  uint8_t y = 1;
  uint8_t z = 1;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_CLUSTER_SHAPE_H_
