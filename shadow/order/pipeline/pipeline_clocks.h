// Moves knowledge between the vector clocks of a warp, its block and the barriers of its cluster.

#ifndef WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_CLOCKS_H_
#define WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_CLOCKS_H_

#include <cstdint>

#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/pipeline/vector_clock.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/time.h"

namespace warpsan {

// All methods are collective, and can be repeated. `until` is the time after the lanes' last
// access.
class PipelineClocks {
 public:
  WARPSAN_HD explicit PipelineClocks(const ClusterPlace& place)
      : place_(place), clocks_(place.clocks()), own_(place.own()) {}

  // Adds all that `lanes` know and have done to `clock`.
  WARPSAN_HD_CALLED void Release(Node clock, LaneMask lanes, Time until,
                                 bool relaxed = false) const {
    const Sources from = SourcesOf(lanes, until);
    const VectorClocks& all = from.clocks;
    // Some of what they know of their own block is in none of their clocks.
    ForLanes(kAllLanes, [&](uint32_t warp) {
      if (warp >= all.warps()) return;
      const Progress accesses = Accesses(from, from.rank, warp);
      all.Add(clock, from.rank, ClockRow::kAccesses, warp, accesses);
      if (!relaxed) all.Add(clock, from.rank, ClockRow::kReleased, warp, accesses);
      // Another warp's record of the wgmma may come after this one's record of the wait.
      if (own_.has_waited_for_mma && warp / kWarpsPerWarpgroup == from.warp / kWarpsPerWarpgroup) {
        all.Add(clock, from.rank, ClockRow::kOperandLoads, warp,
                Progress::Of(kAllLanes, place_.WarpOf(from.rank, warp).last_mma));
      }
    });
    ForLanes(LanesBelow(kThreadRows), [&](int row) {
      all.Add(clock, from.rank, static_cast<ClockRow>(row), from.warp,
              own_.completed[row].Among(from.lanes));
      if (row == 0) all.Attached(clock, from.rank, 0) = Time{1};
    });
    all.Join(clock, place_.last_slot(), from.heard,
             relaxed ? Passing::kRelaxed : Passing::kReleasing);
    place_.block_clock().Tick(until);
  }

  WARPSAN_HD void Acquire(Node clock, LaneMask lanes) const {
    clocks_.Join(ClockFor(lanes), place_.last_slot(), {{clock}});
  }

  // A fence of `lanes` has followed all the accesses that they know of.
  WARPSAN_HD_CALLED void Fence(ClockRow row, LaneMask lanes, Time until) const {
    if (!clocks_.Has(row)) return;
    const Sources from = SourcesOf(lanes, until);
    const Node clock = ClockFor(lanes);
    ForLanes(kAllLanes, [&](int warp) {
      for (uint32_t rank = 0; rank < clocks_.ranks(); ++rank) {
        from.clocks.Add(clock, rank, row, warp, Accesses(from, rank, warp));
      }
    });
    place_.block_clock().Tick(until);
  }

  // For the whole warp, and of its own block.
  WARPSAN_HD void Learn(ClockRow row, uint32_t warp, Progress progress) const {
    const Node clock = ClockFor(kAllLanes);
    Once([&] { clocks_.Add(clock, place_.rank(), row, warp, progress); });
  }

  WARPSAN_HD void SyncWarp(LaneMask mask) const {
    mask = place_.Whole(mask);
    for (WarpPipeline::Group& group : own_.groups) {
      if ((group.lanes & mask) == 0) continue;
      if (mask == kAllLanes) clocks_.Join(own_.common, place_.last_slot(), {{group.clock}});
      Once([&] { group.lanes = mask == kAllLanes ? 0 : group.lanes | mask; });
    }
    const LaneMask rows =
        LanesWhere(LanesBelow(kThreadRows), [&](int row) { return !own_.completed[row].empty(); });
    if (rows == 0) return;
    // SyncBlock takes these from `completed`, so for the whole warp they need not count as news.
    const Node clock = mask == kAllLanes ? own_.common : ClockFor(mask);
    ForLanes(rows, [&](int row) {
      clocks_.Add(clock, place_.rank(), static_cast<ClockRow>(row), place_.warp(),
                  own_.completed[row].Among(mask));
    });
  }

  WARPSAN_HD void SyncBlock() const {
    const Node clock = place_.block().clock;
    const uint32_t own_rank = place_.rank();
    const LaneMask with_news = LanesWhere(kAllLanes, [&](uint32_t warp) {
      if (warp >= clocks_.warps()) return false;
      const WarpPipeline& state = place_.WarpOf(own_rank, warp);
      for (uint32_t row = 0; row < kThreadRows; ++row) {
        clocks_.Add(clock, own_rank, static_cast<ClockRow>(row), warp, state.completed[row]);
      }
      return state.has_news;
    });
    for (LaneMask rest = with_news; rest != 0; rest = WithoutFirstLane(rest)) {
      WarpPipeline& state = place_.WarpOf(own_rank, FirstLane(rest));
      clocks_.Join(clock, place_.last_slot(), state.ClocksOf(kNoNode, kAllLanes),
                   Passing::kRelaxed);
      Once([&] {
        state.has_news = false;
        for (WarpPipeline::Group& group : state.groups) group.lanes = 0;
      });
    }
  }

 private:
  using Passing = VectorClocks::Passing;

  // All that tells what some lanes know.
  struct Sources {
    VectorClocks clocks;
    uint32_t rank;
    uint32_t warp;
    VectorClocks::Set heard;
    LaneMask lanes;
    Time epoch_start;
    Progress own;
  };

  WARPSAN_HD Sources SourcesOf(LaneMask lanes, Time until) const {
    const View view = place_.block_clock().ViewOf(place_.pool(), place_.warp(), lanes);
    return {.clocks = clocks_,
            .rank = place_.rank(),
            .warp = static_cast<uint32_t>(place_.warp()),
            .heard = own_.ClocksOf(place_.block().clock, lanes),
            .lanes = place_.Whole(lanes),
            .epoch_start = view.block,
            .own = Progress::Of(kAllLanes, view.warp)
                       .Joined(Progress::Of(place_.Whole(view.partners), view.partner_time))
                       .Joined(Progress::Of(place_.Whole(lanes), until))};
  }

  // The ordinary accesses of that warp that they know of.
  WARPSAN_HD static Progress Accesses(const Sources& from, uint32_t rank, uint32_t warp) {
    Progress known = from.clocks.Get(from.heard, rank, ClockRow::kAccesses, warp);
    if (rank != from.rank) return known;
    known = known.Joined(Progress::Of(kAllLanes, from.epoch_start));
    return warp == from.warp ? known.Joined(from.own) : known;
  }

  // The clock that takes what `lanes` learn: that of just those lanes, or else an unused one, or
  // else one that they then share with others.
  WARPSAN_HD Node ClockFor(LaneMask lanes) const {
    Once([&] { own_.has_news = true; });
    if (place_.Whole(lanes) == kAllLanes) return own_.common;
    const auto fit = [&](const WarpPipeline::Group& group) {
      return group.lanes == lanes ? 3 : group.lanes == 0 ? 2 : (group.lanes & lanes) != 0 ? 1 : 0;
    };
    WarpPipeline::Group* best = own_.groups;
    for (WarpPipeline::Group& group : own_.groups) {
      if (fit(group) > fit(*best)) best = &group;
    }
    Once([&] { best->lanes |= lanes; });
    return best->clock;
  }

  const ClusterPlace& place_;
  const VectorClocks& clocks_;
  WarpPipeline& own_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_CLOCKS_H_
