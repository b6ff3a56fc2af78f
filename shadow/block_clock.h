// What barriers and __syncwarp have ordered within one block so far.
//
// The block's records are applied in the order of the ring. Time is the number of synchronizations
// among them, and each access is stamped with it. A synchronization is recorded after its release,
// so the first such record comes after every access that it waited for and before every access that
// waited for it. A thread that has exited counts as arrived, as it does for the hardware.

#ifndef WARPSAN_SHADOW_BLOCK_CLOCK_H_
#define WARPSAN_SHADOW_BLOCK_CLOCK_H_

#include <cstdint>

#include "shadow/lanes.h"
#include "shadow/pool.h"
#include "shadow/portable.h"

namespace warpsan {

inline constexpr int kMaxWarps = 32;

using Time = uint32_t;

// after[i][j]: lane i is ordered after lane j's accesses from before this time.
struct LaneClocks {
  Time after[kLanes][kLanes];
};
static_assert(sizeof(LaneClocks) == kChunkBytes);

// Starts as zeroed memory. Methods that change it are uniform.
class BlockClock {
 public:
  // Readies it for another block. Lane clocks keep their chunks.
  WARPSAN_HD void Reset() {
    ForLanes(kAllLanes, [&](int warp) {
      warps_[warp] = {.past_barrier = kAllLanes, .lane_clocks = warps_[warp].lane_clocks};
    });
    Once([&] { now_ = epoch_start_ = 0; });
  }

  WARPSAN_HD Time now() const { return now_; }
  WARPSAN_HD bool exhausted() const { return now_ == ~Time{0}; }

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

  // Every warp records each barrier, and each group of a diverged warp does. Returns whether this
  // is the first record of a new barrier, which it is when its lanes have recorded the last one.
  WARPSAN_HD bool PassBarrier(int warp, LaneMask lanes) {
    const bool first = (warps_[warp].past_barrier & lanes) != 0;
    if (first) {
      Once([&] { epoch_start_ = ++now_; });
      ForLanes(kAllLanes, [&](int other) { warps_[other].past_barrier = 0; });
    }
    Once([&] { warps_[warp].past_barrier |= lanes; });
    return first;
  }

  // `lanes` have passed a __syncwarp(mask). Returns false, with nothing changed, if the pool is
  // empty.
  WARPSAN_HD bool PassWarpSync(const Pool& pool, Owner owner, int warp, LaneMask lanes,
                               LaneMask mask) {
    Warp& state = warps_[warp];
    mask |= lanes;
    // Lanes that waited at another instruction record the same synchronization again.
    if ((lanes & ~state.yet_to_record) == 0) {
      NoteProgress(warp, lanes);
      return true;
    }
    const Time time = now_ + 1;
    const bool whole = mask == kAllLanes;
    if (!whole && !JoinLanes(pool, owner, state, mask, time)) return false;
    Once([&] {
      now_ = time;
      (whole ? state.synced : state.partly_synced) = time;
      state.yet_to_record = (state.yet_to_record | mask) & ~lanes;
    });
    return true;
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
      Time latest = HasLane(mask, column) ? time : 0;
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

#endif  // WARPSAN_SHADOW_BLOCK_CLOCK_H_
