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

  WARPSAN_HD bool operator==(const Progress& other) const {
    return all == other.all && some == other.some && lanes == other.lanes;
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
    return TimesOf(Sheet(clock, rank), entries_)[slot];
  }

  // Clocks that are known together. An unused place has 0.
  struct Set {
    static constexpr int kSize = 4;
    Node clocks[kSize];
  };

  WARPSAN_HD Progress Get(const Set& set, uint32_t rank, ClockRow row, uint32_t warp) const {
    return Has(row) && warp < warps_ ? SheetsIn(set, rank).At(IndexOf(row, warp)) : Progress{};
  }
  WARPSAN_HD Time Attached(const Set& set, uint32_t rank, uint32_t slot) const {
    return SheetsIn(set, rank).TimeAt(entries_, slot);
  }

  enum class Passing : uint8_t {
    kWithinWarp,  // Each row stays what it is.
    kRelaxed,     // What was fenced here counts as fenced.
    kReleasing,   // And all accesses count as released.
  };

  // Adds all that `sources` know to `clock`. No slot after `last_slot` is in use. Collective.
  //
  // A pipeline spends much of its time here. So each lane takes entries by their place in the sheet
  // alone, and runs the same code whatever their row.
  WARPSAN_HD_CALLED void Join(Node clock, uint32_t last_slot, Set sources,
                              Passing passing = Passing::kWithinWarp) const {
    const VectorClocks all = *this;
    const auto start_if = [&](bool applies, ClockRow row) {
      return applies && all.Has(row) ? all.IndexOf(row, 0) : all.entries_;
    };
    const uint32_t dropped = start_if(passing != Passing::kWithinWarp, ClockRow::kFencedHere);
    // These two take in the row before them.
    const uint32_t fenced = start_if(passing != Passing::kWithinWarp, ClockRow::kFenced);
    const uint32_t released = start_if(passing == Passing::kReleasing, ClockRow::kReleased);
    ForLanes(kAllLanes, [&](uint32_t lane) {
      for (uint32_t rank = 0; rank < all.ranks_; ++rank) {
        const Sheets from = all.SheetsIn(sources, rank);
        Progress* to = all.Sheet(clock, rank);
        for (uint32_t index = lane; index < all.entries_; index += kLanes) {
          Progress known = from.At(index);
          if (index - fenced < all.warps_ || index - released < all.warps_)
            known = known.Joined(from.At(index - all.warps_));
          const Progress old = to[index];
          known = known.Joined(old);
          if (index - dropped >= all.warps_ && !(known == old)) to[index] = known;
        }
        for (uint32_t slot = lane; slot < all.slots_ && slot <= last_slot; slot += kLanes) {
          const Time time = from.TimeAt(all.entries_, slot);
          if (time > TimesOf(to, all.entries_)[slot]) TimesOf(to, all.entries_)[slot] = time;
        }
      }
    });
  }

 private:
  static_assert(kClockRows * kMaxWarps * sizeof(Progress) + kBarrierSlots * sizeof(Time) <=
                kChunkBytes - kNodeBytes);

  static_assert(RowBit(ClockRow::kReleased) == 2 * RowBit(ClockRow::kAccesses) &&
                RowBit(ClockRow::kFenced) == 2 * RowBit(ClockRow::kFencedHere));

  using NodeBytes = char[kNodeBytes];

  WARPSAN_HD Node* SheetsOf(Node clock) const { return reinterpret_cast<Node*>(nodes_ + clock); }
  WARPSAN_HD Progress* Sheet(Node clock, uint32_t rank) const {
    return reinterpret_cast<Progress*>(nodes_ + SheetsOf(clock)[rank]);
  }

  WARPSAN_HD uint32_t IndexOf(ClockRow row, uint32_t warp) const {
    return CountLanes(rows_ & (RowBit(row) - 1)) * warps_ + warp;
  }

  WARPSAN_HD static Time* TimesOf(Progress* sheet, uint32_t entries) {
    return reinterpret_cast<Time*>(sheet + entries);
  }

  // Those of a Set for one rank. Clock 0 has the sheet 0, which knows nothing.
  struct Sheets {
    WARPSAN_HD Progress At(uint32_t index) const {
      Progress known = {};
      for (const Progress* sheet : sheets) known = known.Joined(sheet[index]);
      return known;
    }

    WARPSAN_HD Time TimeAt(uint32_t entries, uint32_t slot) const {
      Time latest = kNever;
      for (Progress* sheet : sheets) {
        const Time time = TimesOf(sheet, entries)[slot];
        if (time > latest) latest = time;
      }
      return latest;
    }

    Progress* sheets[Set::kSize];
  };

  WARPSAN_HD Sheets SheetsIn(const Set& set, uint32_t rank) const {
    Sheets result{};
    for (int i = 0; i < Set::kSize; ++i) result.sheets[i] = Sheet(set.clocks[i], rank);
    return result;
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
