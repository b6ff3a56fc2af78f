// What barriers of any kind, and waits for asynchronous operations, order before the next access of
// a warp in a pipelined launch.

#ifndef WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_ORDER_H_
#define WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_ORDER_H_

#include <cstdint>

#include "shadow/order/block_clock.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/pipeline/vector_clock.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/kinds.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/time.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// For a type that is asynchronous and not attached.
WARPSAN_HD ClockRow RowOf(AccessType type) {
  if (type.via() == Via::kCopy) return ClockRow::kCopies;
  if (type.via() == Via::kMma) return ClockRow::kMma;
  return type.is_load() ? ClockRow::kBulkReads : ClockRow::kBulkWrites;
}

// The warp under which a row keeps the operations of `warp`.
WARPSAN_HD uint32_t KeeperOf(ClockRow row, uint32_t warp) {
  return row == ClockRow::kMma ? warp - warp % kWarpsPerWarpgroup : warp;
}

// Whose knowledge a question is about: one lane's, or that of the whole warp together.
struct Askers {
  WARPSAN_HD static Askers Lane(int lane) { return {LaneBit(lane), false}; }
  WARPSAN_HD static Askers Warp() { return {kAllLanes, false}; }
  // As if what one lane of any warp does, all its lanes did.
  WARPSAN_HD static Askers InLockStep() { return {kAllLanes, true}; }

  LaneMask lanes;
  bool lock_step;
};

class PipelineOrder {
 public:
  WARPSAN_HD explicit PipelineOrder(const ClusterPlace& place)
      : place_(place),
        clocks_(place.clocks()),
        block_clock_(place.block_clock()),
        own_(place.own()),
        block_(place.block().clock) {}

  WARPSAN_HD bool InCluster(uint32_t block) const { return RankOf(block) < clocks_.ranks(); }
  WARPSAN_HD uint32_t ClusterOf(uint32_t block) const {
    return clocks_.ranks() == 1 ? block : block / clocks_.ranks();
  }

  // The rest is for witnesses in the cluster, and gives lanes of their warps.

  // Those whose access is over.
  WARPSAN_HD LaneMask Finished(const Witness& witness, Askers askers) const {
    if (!witness.type.is_async()) {
      return Issued(witness, askers) |
             (witness.type.is_load() ? Past(ClockRow::kOperandLoads, witness, askers) : 0);
    }
    if (!witness.type.is_attached()) return Past(RowOf(witness.type), witness, askers);
    if (IsComplete(Origin(witness.data), witness.time, askers)) return kAllLanes;
    // A load's read of its map is a part of its issuer's group too.
    return witness.type.traits.reads_map ? Past(ClockRow::kBulkReads, witness, askers) : 0;
  }

  // Of a copy that was attached to an mbarrier at `time`.
  WARPSAN_HD bool IsComplete(Origin origin, Time time, Askers askers) const {
    return time < AttachedUntil(origin.rank(), origin.slot(), askers);
  }

  // Those that have executed the instruction.
  WARPSAN_HD LaneMask Issued(const Witness& witness, Askers askers) const {
    LaneMask lanes = 0;
    if (RankOf(witness.block) == place_.rank()) {
      if (!block_clock_.InThisEpoch(witness.time)) return kAllLanes;
      if (witness.warp == place_.warp()) {
        if (askers.lanes == kAllLanes) return kAllLanes;
        lanes = ~block_clock_.UnorderedLanes(place_.pool(), witness.warp, kAllLanes, witness.time,
                                             FirstLane(askers.lanes));
      }
    }
    return lanes | Past(ClockRow::kAccesses, witness, askers);
  }

  // As Issued in lock step. The warps of a warpgroup share the witness of a wgmma.
  WARPSAN_HD LaneMask Started(const Witness& witness) const {
    const bool is_own_mma =
        witness.type.via() == Via::kMma && RankOf(witness.block) == place_.rank() &&
        KeeperOf(ClockRow::kMma, witness.warp) == KeeperOf(ClockRow::kMma, place_.warp());
    return is_own_mma && witness.time <= own_.last_mma ? kAllLanes
                                                       : Issued(witness, Askers::InLockStep());
  }

  // Those whose access the row is known to have passed.
  WARPSAN_HD LaneMask Past(ClockRow row, const Witness& witness, Askers askers) const {
    if (!clocks_.Has(row)) return 0;
    const uint32_t rank = RankOf(witness.block);
    const uint32_t warp = KeeperOf(row, witness.warp);
    LaneMask lanes = 0;
    for (const Node clock : own_.ClocksOf(block_, askers.lanes).clocks) {
      if (clock != 0) lanes |= clocks_.Get(clock, rank, row, warp).LanesPast(witness.time);
    }
    const auto index = static_cast<uint32_t>(row);
    if (index < kThreadRows && rank == place_.rank() && witness.warp == place_.warp()) {
      lanes |= own_.completed[index].LanesPast(witness.time) & askers.lanes;
    }
    return askers.lock_step && lanes != 0 ? kAllLanes : lanes;
  }

  // What the mbarrier of an unordered copy says of the cause, or kNone. `block` and `warp` made the
  // other access, and `is_later` says that the copy is this warp's new one.
  WARPSAN_HD HazardKind FaultOfMbarrier(Origin copy, uint32_t block, int warp,
                                        bool is_later) const {
    const MbarrierState& state = place_.MbarrierAt(copy.rank(), copy.slot());
    if (state.got_surplus) return HazardKind::kTooFewBytes;
    const bool waited_in_vain = RankOf(block) == copy.rank() && HasLane(state.stale_warps, warp);
    return waited_in_vain || (is_later && own_.repeated_wait) ? HazardKind::kWrongParity
                                                              : HazardKind::kNone;
  }

  WARPSAN_HD bool KnowsStarted(uint32_t rank) const {
    return AttachedUntil(rank, 0, Askers::Warp()) != 0;
  }

 private:
  WARPSAN_HD uint32_t RankOf(uint32_t block) const { return block - place_.first_block(); }

  WARPSAN_HD Time AttachedUntil(uint32_t rank, uint32_t slot, Askers askers) const {
    return clocks_.Attached(own_.ClocksOf(block_, askers.lanes), rank, slot);
  }

  const ClusterPlace& place_;
  const VectorClocks& clocks_;
  const BlockClock& block_clock_;
  const WarpPipeline& own_;
  Node block_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_ORDER_H_
