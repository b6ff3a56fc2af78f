// Moves knowledge between the vector clocks of a warp, its block and the barriers of its cluster.

#ifndef WARPSAN_SHADOW_PIPELINE_CLOCKS_H_
#define WARPSAN_SHADOW_PIPELINE_CLOCKS_H_

#include <cstdint>

#include "shadow/lanes.h"
#include "shadow/pipeline_state.h"
#include "shadow/portable.h"
#include "shadow/stream.h"
#include "shadow/vector_clock.h"

namespace warpsan {

// All methods are uniform, and can be repeated. `until` is the time after the lanes' last access.
class PipelineClocks {
 public:
  WARPSAN_HD explicit PipelineClocks(const ClusterPlace& place)
      : place_(place), clocks_(place.clocks()), own_(place.own()) {}

  // Adds all that `lanes` know and have done to `clock`.
  WARPSAN_HD_CALLED void Release(Node clock, LaneMask lanes, Time until,
                                 bool relaxed = false) const {
    const Sources from = SourcesOf(lanes, until);
    clocks_.AddEach(
        clock,
        [&](uint32_t rank, Stream stream, uint32_t warp) {
          if (stream == Stream::kFencedHere) return Progress{};
          const bool promotes = stream == Stream::kReleased && !relaxed;
          const Progress known = Known(from, rank, promotes ? Stream::kAccesses : stream, warp);
          if (stream != Stream::kFenced) return known;
          return known.Joined(Known(from, rank, Stream::kFencedHere, warp));
        },
        [&](uint32_t rank, uint32_t slot) {
          Time latest = rank == place_.rank() && slot == 0 ? 1 : 0;
          for (int i = 0; i < from.count; ++i) {
            const Time time = clocks_.Attached(from.clocks[i], rank, slot);
            if (time > latest) latest = time;
          }
          return latest;
        });
    place_.block_clock().Tick(until);
  }

  WARPSAN_HD void Acquire(Node clock, LaneMask lanes) const {
    clocks_.Join(ClockFor(lanes), clock);
  }

  // A fence of `lanes` has followed all the accesses that they know of.
  WARPSAN_HD_CALLED void Fence(Stream stream, LaneMask lanes, Time until) const {
    if (!clocks_.Has(stream)) return;
    const Sources from = SourcesOf(lanes, until);
    const Node clock = ClockFor(lanes);
    ForLanes(kAllLanes, [&](int warp) {
      for (uint32_t rank = 0; rank < clocks_.ranks(); ++rank) {
        clocks_.Add(clock, rank, stream, warp, Known(from, rank, Stream::kAccesses, warp));
      }
    });
    place_.block_clock().Tick(until);
  }

  // Of the warp's own block.
  WARPSAN_HD void Learn(LaneMask lanes, Stream stream, uint32_t warp, Progress progress) const {
    const Node clock = ClockFor(lanes);
    Once([&] { clocks_.Add(clock, place_.rank(), stream, warp, progress); });
  }

  WARPSAN_HD void SyncWarp(LaneMask mask) const {
    if ((own_.partial_lanes & mask) != 0) {
      if (mask == kAllLanes) clocks_.Join(own_.common, own_.partial);
      Once([&] { own_.partial_lanes = mask == kAllLanes ? 0 : own_.partial_lanes | mask; });
    }
    const LaneMask streams = LanesWhere(
        LanesBelow(kThreadStreams), [&](int stream) { return !own_.completed[stream].empty(); });
    if (streams == 0) return;
    // SyncBlock takes these from `completed`, so they are no news.
    if (mask != kAllLanes) Once([&] { own_.partial_lanes |= mask; });
    ForLanes(streams, [&](int stream) {
      clocks_.Add(mask == kAllLanes ? own_.common : own_.partial, place_.rank(),
                  static_cast<Stream>(stream), place_.warp(), own_.completed[stream].Among(mask));
    });
  }

  WARPSAN_HD void SyncBlock() const {
    const Node clock = place_.block().clock;
    const uint32_t own_rank = place_.rank();
    const LaneMask with_news = LanesWhere(kAllLanes, [&](uint32_t warp) {
      if (warp >= clocks_.warps()) return false;
      const WarpPipeline& state = place_.WarpOf(own_rank, warp);
      for (uint32_t stream = 0; stream < kThreadStreams; ++stream) {
        clocks_.Add(clock, own_rank, static_cast<Stream>(stream), warp, state.completed[stream]);
      }
      return state.has_news;
    });
    for (LaneMask rest = with_news; rest != 0; rest = WithoutFirstLane(rest)) {
      WarpPipeline& state = place_.WarpOf(own_rank, FirstLane(rest));
      const Node other = state.partial_lanes != 0 ? state.partial : state.common;
      clocks_.AddEach(
          clock,
          [&](uint32_t rank, Stream stream, uint32_t warp) {
            const auto known = [&](Stream in) {
              return clocks_.Get(state.common, rank, in, warp)
                  .Joined(clocks_.Get(other, rank, in, warp));
            };
            if (stream != Stream::kFenced) return known(stream);
            return known(stream).Joined(known(Stream::kFencedHere));
          },
          [&](uint32_t rank, uint32_t slot) {
            const Time first = clocks_.Attached(state.common, rank, slot);
            const Time second = clocks_.Attached(other, rank, slot);
            return first > second ? first : second;
          });
      Once([&] {
        state.has_news = false;
        state.partial_lanes = 0;
      });
    }
  }

 private:
  // All that tells what some lanes know.
  struct Sources {
    Node clocks[3];
    int count;
    LaneMask lanes;
    Time epoch_start;
    Progress own;
  };

  WARPSAN_HD Sources SourcesOf(LaneMask lanes, Time until) const {
    const View view = place_.block_clock().ViewOf(place_.pool(), place_.warp(), lanes);
    return {.clocks = {place_.block().clock, own_.common, own_.partial},
            .count = (own_.partial_lanes & lanes) != 0 ? 3 : 2,
            .lanes = lanes,
            .epoch_start = view.block,
            .own = Progress::Of(kAllLanes, view.warp)
                       .Joined(Progress::Of(view.partners, view.partner_time))
                       .Joined(Progress::Of(lanes, until))};
  }

  WARPSAN_HD Progress Known(const Sources& from, uint32_t rank, Stream stream,
                            uint32_t warp) const {
    Progress known = clocks_.Get(from.clocks[0], rank, stream, warp)
                         .Joined(clocks_.Get(from.clocks[1], rank, stream, warp));
    if (from.count > 2) known = known.Joined(clocks_.Get(from.clocks[2], rank, stream, warp));
    if (rank != place_.rank() || warp >= clocks_.warps()) return known;
    const auto own_warp = static_cast<uint32_t>(place_.warp());
    const auto index = static_cast<uint32_t>(stream);
    if (stream == Stream::kAccesses) {
      known = known.Joined(Progress::Of(kAllLanes, from.epoch_start));
      if (warp == own_warp) known = known.Joined(from.own);
    } else if (index < kThreadStreams && warp == own_warp) {
      known = known.Joined(own_.completed[index].Among(from.lanes));
    } else if (stream == Stream::kOperandLoads && own_.has_waited_for_mma &&
               warp / kWarpsPerWarpgroup == own_warp / kWarpsPerWarpgroup) {
      // Another warp's record of the wgmma may come after this one's record of the wait.
      known = known.Joined(Progress::Of(kAllLanes, place_.WarpOf(rank, warp).last_mma));
    }
    return known;
  }

  // The clock that takes what `lanes` learn.
  WARPSAN_HD Node ClockFor(LaneMask lanes) const {
    Once([&] {
      own_.has_news = true;
      if (lanes != kAllLanes) own_.partial_lanes |= lanes;
    });
    return lanes == kAllLanes ? own_.common : own_.partial;
  }

  const ClusterPlace& place_;
  const VectorClocks& clocks_;
  WarpPipeline& own_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PIPELINE_CLOCKS_H_
