// What some threads, or a barrier, know of the progress of each warp of their cluster.

#ifndef WARPSAN_SHADOW_ORDER_PIPELINE_VECTOR_CLOCK_H_
#define WARPSAN_SHADOW_ORDER_PIPELINE_VECTOR_CLOCK_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/trace/time.h"

namespace warpsan {

// Covers what all lanes of a warp did before `all`, and what `lanes` did before `some`.
struct Progress {
  WARPSAN_HD static Progress Of(LaneMask lanes, Time until) {
    return lanes == kAllLanes ? Progress{until, kNever, 0} : Progress{kNever, until, lanes};
  }

  WARPSAN_HD LaneMask LanesPast(Time time) const {
    return time < all ? kAllLanes : time < some ? lanes : 0;
  }
  WARPSAN_HD bool empty() const { return all == 0 && lanes == 0; }

  // Two groups of lanes both get the later of their times, which claims too much.
  WARPSAN_HD Progress Joined(Progress other) const {
    const Time whole = all > other.all ? all : other.all;
    const LaneMask part = (some > whole ? lanes : 0) | (other.some > whole ? other.lanes : 0);
    const Time latest = part == 0 ? kNever : some > other.some ? some : other.some;
    return part == kAllLanes ? Progress{latest, kNever, 0} : Progress{whole, latest, part};
  }

  // What is left of it for these lanes alone.
  WARPSAN_HD Progress Among(LaneMask chosen) const {
    const LaneMask part = lanes & chosen;
    return Of(chosen, all).Joined(Of(part, part != 0 ? some : kNever));
  }

  Time all;
  Time some;
  LaneMask lanes;
};

// Slots for a block's mbarriers. Slot 0 is none: its time tells that the block has started.
inline constexpr uint32_t kBarrierSlots = 128;

// A clock is a node that lists a sheet for each rank. A sheet has a Progress for each of the
// launch's rows and each warp. After those it has a time for each slot: the copies that were
// attached to that mbarrier before then are complete.
//
// It is small, so that a loop can have a copy of it in registers.
class VectorClocks {
 public:
  WARPSAN_HD VectorClocks(const Pool& pool, const LaunchDescription& launch)
      : nodes_(pool.At<NodeBytes>(kNoNode)),
        rows_(launch.protocols.rows),
        ranks_(launch.cluster.size()),
        warps_((launch.threads_per_block + kLanes - 1) / kLanes),
        entries_(warps_ * CountLanes(rows_)),
        slots_(launch.protocols.attached_copies ? kBarrierSlots : 1) {}

  WARPSAN_HD uint32_t ranks() const { return ranks_; }
  WARPSAN_HD uint32_t warps() const { return warps_; }
  WARPSAN_HD bool Has(ClockRow row) const { return (rows_ & RowBit(row)) != 0; }

  // A clock that knows nothing, or 0 if the pool is empty. Collective.
  WARPSAN_HD_CALLED Node Make(Arena arena) const {
    const Node clock = arena.TakeZeroed(ranks_ * sizeof(Node));
    for (uint32_t rank = 0; clock != 0 && rank < ranks_; ++rank) {
      const Node sheet = arena.TakeZeroed(entries_ * sizeof(Progress) + slots_ * sizeof(Time));
      if (sheet == 0) return kNoNode;
      Once([&] { SheetsOf(clock)[rank] = sheet; });
    }
    return clock;
  }

  WARPSAN_HD Progress Get(Node clock, uint32_t rank, ClockRow row, uint32_t warp) const {
    return Has(row) && warp < warps_ ? Sheet(clock, rank)[IndexOf(row, warp)] : Progress{};
  }

  WARPSAN_HD void Add(Node clock, uint32_t rank, ClockRow row, uint32_t warp,
                      Progress progress) const {
    if (!Has(row) || warp >= warps_ || progress.empty()) return;
    Progress& entry = Sheet(clock, rank)[IndexOf(row, warp)];
    entry = entry.Joined(progress);
  }

  // `slot` is 0, unless the launch attaches copies.
  WARPSAN_HD Time& Attached(Node clock, uint32_t rank, uint32_t slot) const {
    return reinterpret_cast<Time*>(Sheet(clock, rank) + entries_)[slot];
  }

  // Adds progress(rank, row, warp) and attached(rank, slot) to `clock`. No slot after
  // `last_slot` is in use. Collective.
  template <typename ProgressOf, typename AttachedOf>
  WARPSAN_HD void AddEach(Node clock, uint32_t last_slot, ProgressOf progress,
                          AttachedOf attached) const {
    ForLanes(kAllLanes, [&](int lane) {
      for (uint32_t index = lane; index < entries_; index += kLanes) {
        const ClockRow row = RowAt(index / warps_);
        const uint32_t warp = index % warps_;
        for (uint32_t rank = 0; rank < ranks_; ++rank) {
          Add(clock, rank, row, warp, progress(rank, row, warp));
        }
      }
      for (uint32_t slot = lane; slot < slots_ && slot <= last_slot; slot += kLanes) {
        for (uint32_t rank = 0; rank < ranks_; ++rank) {
          const Time time = attached(rank, slot);
          if (time > Attached(clock, rank, slot)) Attached(clock, rank, slot) = time;
        }
      }
    });
  }

  // Adds all that `other` knows to `clock`. Collective.
  WARPSAN_HD_CALLED void Join(Node clock, uint32_t last_slot, Node other) const {
    const VectorClocks all = *this;
    all.AddEach(
        clock, last_slot,
        [&](uint32_t rank, ClockRow row, uint32_t warp) { return all.Get(other, rank, row, warp); },
        [&](uint32_t rank, uint32_t slot) { return all.Attached(other, rank, slot); });
  }

 private:
  static_assert(kClockRows * kMaxWarps * sizeof(Progress) + kBarrierSlots * sizeof(Time) <=
                kChunkBytes - kNodeBytes);

  using NodeBytes = char[kNodeBytes];

  WARPSAN_HD Node* SheetsOf(Node clock) const { return reinterpret_cast<Node*>(nodes_ + clock); }
  WARPSAN_HD Progress* Sheet(Node clock, uint32_t rank) const {
    return reinterpret_cast<Progress*>(nodes_ + SheetsOf(clock)[rank]);
  }

  WARPSAN_HD uint32_t IndexOf(ClockRow row, uint32_t warp) const {
    return CountLanes(rows_ & (RowBit(row) - 1)) * warps_ + warp;
  }

  WARPSAN_HD ClockRow RowAt(uint32_t index) const {
    uint32_t rest = rows_;
    for (; index > 0; --index) rest = WithoutFirstLane(rest);
    return static_cast<ClockRow>(FirstLane(rest));
  }

  NodeBytes* nodes_;
  uint32_t rows_;
  uint32_t ranks_;
  uint32_t warps_;
  uint32_t entries_;
  uint32_t slots_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_PIPELINE_VECTOR_CLOCK_H_
