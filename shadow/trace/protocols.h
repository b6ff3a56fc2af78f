// The ways of ordering accesses that a kernel's code has.

#ifndef WARPSAN_SHADOW_TRACE_PROTOCOLS_H_
#define WARPSAN_SHADOW_TRACE_PROTOCOLS_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/record.h"

namespace warpsan {

// How far synchronization reaches that the kernel contains and the analysis does not model.
enum class UnmodelledSync : uint8_t { kNone, kWithinBlocks, kAcrossBlocks };

WARPSAN_HD bool SyncsWarp(const Record& record, Roles roles) {
  return static_cast<Operation>(record.operation) == Operation::kWarpSync && !roles.gathers_lanes;
}

// What a kernel's code can do to order accesses, besides whole-block barriers and __syncwarp.
struct Protocols {
  friend bool operator==(const Protocols&, const Protocols&) = default;

  // Whether the record is of a barrier that holds up the whole block.
  WARPSAN_HD bool EndsEpoch(const Record& record, Roles roles) const {
    if (static_cast<Operation>(record.operation) != Operation::kBarrier || roles.only_arrives)
      return false;
    if (!track_signals) return record.counts_whole_block();
    return roles.syncs_block ||
           (record.counts_whole_block() &&
            !HasLane(arrival_barriers, static_cast<int>(record.barrier_index())));
  }

  // It signals and observes, with or without the fences that would make that order anything.
  bool track_signals = false;
  // It has a fence too; or a named barrier, unless vector clocks follow those.
  bool order_warps = false;
  bool order_blocks = false;  // It has a device-scope fence too.
  bool named_barriers = false;
  bool reuses_heap = false;  // It calls malloc or free, and then counts as ordering blocks.
  // A bit for each barrier that bar.arrive names, which therefore holds up only some threads.
  uint16_t arrival_barriers = 0;

  // It has asynchronous operations, mbarriers or clusters, and so needs vector clocks. Such a
  // launch tracks signals too.
  WARPSAN_HD bool pipelined() const { return rows != 0; }
  WARPSAN_HD bool has_mma() const { return (rows & RowBit(ClockRow::kMma)) != 0; }
  // It has cp.async or wgmma, which end with their groups, and no bulk copies or clusters.
  WARPSAN_HD bool has_only_groups() const {
    const uint32_t others = RowBit(ClockRow::kBulkReads) | RowBit(ClockRow::kReleased);
    return (has_mma() || (rows & RowBit(ClockRow::kCopies)) != 0) && (rows & others) == 0 &&
           !attached_copies;
  }

  uint16_t rows = 0;             // The RowBit of each that its clocks keep.
  bool attached_copies = false;  // Copies complete on its mbarriers.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_PROTOCOLS_H_
