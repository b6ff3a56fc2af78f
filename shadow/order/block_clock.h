// What barriers and __syncwarp have ordered within one block so far.
//
// The block's records are applied in the order of the ring, and each access is stamped with a Time.
// A synchronization is recorded after its release, so the first such record comes after every
// access that it waited for and before every access that waited for it. A thread that has exited
// counts as arrived, as it does for the hardware.

#ifndef WARPSAN_SHADOW_ORDER_BLOCK_CLOCK_H_
#define WARPSAN_SHADOW_ORDER_BLOCK_CLOCK_H_

#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/record.h"
#include "shadow/trace/time.h"

namespace warpsan {

// after[i][j]: lane i is ordered after lane j's accesses from before this time.
struct LaneClocks {
  Time after[kLanes][kLanes];
};
static_assert(sizeof(LaneClocks) == kChunkBytes);

// Starts as zeroed memory. Methods that change it are collective.
class BlockClock {
 public:
  // Readies it for another block. Lane clocks keep their chunks.
  WARPSAN_HD void Reset() {
    ForLanes(kAllLanes, [&](int warp) {
      warps_[warp] = {.past_barrier = kAllLanes, .lane_clocks = warps_[warp].lane_clocks};
    });
    Once([&] { now_ = epoch_start_ = kNever; });
  }

  // The time of the latest synchronization.
  WARPSAN_HD Time now() const { return now_; }
  WARPSAN_HD Time epoch_start() const { return epoch_start_; }
  WARPSAN_HD Time synced(int warp) const { return warps_[warp].synced; }
  WARPSAN_HD LaneMask past_barrier(int warp) const { return warps_[warp].past_barrier; }
  WARPSAN_HD bool AwaitsRecords(int warp) const { return warps_[warp].yet_to_record != 0; }
  WARPSAN_HD bool exhausted() const { return now_ == kEndOfTime; }

  // Whether no barrier has been passed since `time`.
  WARPSAN_HD bool InThisEpoch(Time time) const { return time >= epoch_start_; }

  // Of the `lanes` of `warp` that made an access at `time` in this epoch, those that are not
  // ordered before what `lane` of the same warp does now.
  WARPSAN_HD LaneMask UnorderedLanes(const Pool& pool, int warp, LaneMask lanes, Time time,
                                     int lane) const {
    const Warp& state = warps_[warp];
    if (time < state.synced) return 0;
    lanes &= ~LaneBit(lane);
    if (time >= state.partly_synced) return lanes;
    const Time* after = pool.At<LaneClocks>(state.lane_clocks)->after[lane];
    for (LaneMask rest = lanes; rest != 0; rest = WithoutFirstLane(rest)) {
      if (time < after[FirstLane(rest)]) lanes &= ~LaneBit(FirstLane(rest));
    }
    return lanes;
  }

  WARPSAN_HD View ViewOf(const Pool& pool, int warp, LaneMask lanes) const {
    const Warp& state = warps_[warp];
    View view = {.block = epoch_start_, .warp = state.synced};
    const Time floor = view.block > view.warp ? view.block : view.warp;
    for (; state.partly_synced > floor && lanes != 0; lanes = WithoutFirstLane(lanes)) {
      const Time* after = pool.At<LaneClocks>(state.lane_clocks)->after[FirstLane(lanes)];
      for (int other = 0; other < kLanes; ++other) {
        if (after[other] > floor) view.partners |= LaneBit(other);
        if (after[other] > view.partner_time) view.partner_time = after[other];
      }
    }
    return view;
  }

  // Accesses from `time` on may be ordered otherwise than earlier ones.
  WARPSAN_HD void Tick(Time time) {
    Once([&] { now_ = time; });
  }

  // Every warp records each barrier, and each group of a diverged warp does. A record is the first
  // of a new barrier when its lanes have recorded the last one.
  WARPSAN_HD bool IsNewBarrier(int warp, LaneMask lanes) const {
    return (warps_[warp].past_barrier & lanes) != 0;
  }

  // Lanes that waited at another instruction record the same __syncwarp again.
  WARPSAN_HD bool IsNewWarpSync(int warp, LaneMask lanes) const {
    return (lanes & ~warps_[warp].yet_to_record) != 0;
  }

  // Returns whether the barrier is new.
  WARPSAN_HD bool PassBarrier(int warp, LaneMask lanes, Time time) {
    const bool first = IsNewBarrier(warp, lanes);
    if (first) {
      Once([&] { epoch_start_ = now_ = time; });
      ForLanes(kAllLanes, [&](int other) { warps_[other].past_barrier = 0; });
    }
    Once([&] { FollowBarrier(warp, lanes); });
    return first;
  }

  // The same for a barrier that is not new. Run by one lane for each warp.
  WARPSAN_HD void FollowBarrier(int warp, LaneMask lanes) { warps_[warp].past_barrier |= lanes; }

  // `lanes` have passed a __syncwarp(mask). Returns false, with nothing changed, if the pool is
  // empty.
  WARPSAN_HD bool PassWarpSync(const Pool& pool, Owner owner, int warp, LaneMask lanes,
                               LaneMask mask, Time time) {
    Warp& state = warps_[warp];
    mask |= lanes;
    if (!IsNewWarpSync(warp, lanes)) {
      NoteProgress(warp, lanes);
      return true;
    }
    const bool whole = mask == kAllLanes;
    if (!whole && !JoinLanes(pool, owner, state, mask, time)) return false;
    Once([&] {
      now_ = time;
      (whole ? state.synced : state.partly_synced) = time;
      state.yet_to_record = (state.yet_to_record | mask) & ~lanes;
    });
    return true;
  }

  // Each of `some` lanes stands for a __syncwarp of all of warp_of(lane) at time_of(lane), whose
  // lanes have recorded every earlier one.
  template <typename WarpOf, typename TimeOf>
  WARPSAN_HD void PassWholeWarpSyncs(LaneMask some, WarpOf warp_of, TimeOf time_of) {
    const auto peers = GroupBy(some, warp_of);
    ForLanes(some, [&](int lane) {
      if (lane == LastLane(peers[lane])) warps_[warp_of(lane)].synced = time_of(lane);
      if (lane == LastLane(some)) now_ = time_of(lane);
    });
  }

  // `lanes` have recorded something, so they are past any earlier __syncwarp.
  WARPSAN_HD void NoteProgress(int warp, LaneMask lanes) {
    if ((warps_[warp].yet_to_record & lanes) == 0) return;
    Once([&] { warps_[warp].yet_to_record &= ~lanes; });
  }

 private:
  struct Warp {
    Time synced;             // The last __syncwarp of all lanes.
    Time partly_synced;      // The last one of fewer; while 0, lane_clocks holds nothing valid.
    LaneMask past_barrier;   // Lanes that have recorded the latest barrier.
    LaneMask yet_to_record;  // Lanes of a __syncwarp that another group has recorded first.
    Node lane_clocks;
  };

  WARPSAN_HD static bool JoinLanes(const Pool& pool, Owner owner, Warp& state, LaneMask mask,
                                   Time time) {
    if (state.lane_clocks == 0) {
      const Node chunk = pool.Take(owner);
      if (chunk == 0) return false;
      Once([&] { state.lane_clocks = chunk; });
    }
    if (state.partly_synced == 0) pool.Zero(state.lane_clocks);
    auto& after = pool.At<LaneClocks>(state.lane_clocks)->after;
    ForLanes(kAllLanes, [&](int column) {
      Time latest = HasLane(mask, column) ? time : kNever;
      for (LaneMask rest = mask; rest != 0 && latest != time; rest = WithoutFirstLane(rest)) {
        const Time known = after[FirstLane(rest)][column];
        if (known > latest) latest = known;
      }
      for (LaneMask rest = mask; rest != 0; rest = WithoutFirstLane(rest)) {
        after[FirstLane(rest)][column] = latest;
      }
    });
    return true;
  }

  Time now_;
  Time epoch_start_;
  Warp warps_[kMaxWarps];
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_BLOCK_CLOCK_H_
