// Checks that a block's shared memory is there when the rest of its cluster uses it: each such
// access has to be ordered after the block's start, and before the exit of one of its threads. So
// has the end of each bulk copy that reads it.

#ifndef WARPSAN_SHADOW_CHECK_LIFETIME_CHECK_H_
#define WARPSAN_SHADOW_CHECK_LIFETIME_CHECK_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/order/pipeline/pipeline_order.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/pipeline/vector_clock.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/hazard.h"
#include "shadow/rule/kinds.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"
#include "shadow/witness/tile_table.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// All methods are collective, and return false if there is no room for a hazard.
class LifetimeCheck {
 public:
  WARPSAN_HD LifetimeCheck(const HazardTable& hazards, const LaunchDescription& launch,
                           const ClusterPlace& place)
      : hazards_(hazards), launch_(launch), place_(place) {}

  // `access` is to shared memory.
  WARPSAN_HD bool CheckAccess(const PipelineOrder& order, const Access& access,
                              LaneMask lanes) const {
    const auto rank_of = [&](int lane) { return RankOfAddress(access.addresses[lane]); };
    const LaneMask remote = LanesWhere(lanes, [&](int lane) {
      return rank_of(lane) != place_.rank() && rank_of(lane) < place_.clocks().ranks();
    });
    if (remote == 0) return true;
    const PerLane<LaneMask> groups =
        GroupBy(remote, [&](int lane) { return static_cast<uint32_t>(rank_of(lane)); });
    const LaneMask lost = LanesWhere(Leaders(remote, groups), [&](int lane) {
      const auto rank = static_cast<uint32_t>(rank_of(lane));
      const Visit visit = {access.SideOf(lane), static_cast<uint32_t>(access.addresses[lane])};
      place_.own().visits[rank] = visit;
      const HazardSide& exit = place_.BlockOf(rank).exit;
      if (exit.time != 0) return !Report(HazardKind::kPeerExited, exit, visit);
      if (order.KnowsStarted(rank) || MayHaveHeardFlag(kNever)) return false;
      const HazardSide start = {.site = SiteWithoutCaller(launch_.entry),
                                .block = place_.first_block() + rank,
                                .type = MakeAccessType(Operation::kLoad, 0, Via::kLifetime)};
      return !Report(HazardKind::kPeerNotStarted, start, visit);
    });
    return lost == 0;
  }

  // The block's last threads exit, and have added to its exit clock.
  WARPSAN_HD bool CheckExit(Site site, LaneMask lanes, Time time) const {
    const VectorClocks& clocks = place_.clocks();
    const HazardSide exit = {
        .site = site,
        .block = place_.first_block() + place_.rank(),
        .thread = static_cast<uint16_t>(place_.warp() * kLanes + FirstLane(lanes)),
        .type = MakeAccessType(Operation::kStore, 0, Via::kLifetime),
        .time = time};
    Once([&] { place_.block().exit = exit; });
    const LaneMask lost = LanesWhere(kAllLanes, [&](uint32_t warp) {
      if (warp >= clocks.warps()) return false;
      for (uint32_t rank = 0; rank < clocks.ranks(); ++rank) {
        const Visit& visit = place_.WarpOf(rank, warp).visits[place_.rank()];
        const Time visited = visit.side.time;
        const Progress known =
            clocks.Get(place_.block().exit_clock, rank, ClockRow::kAccesses, warp);
        if (visited != 0 && known.LanesPast(visited) == 0 && !MayHaveHeardFlag(visited) &&
            !Report(HazardKind::kPeerExited, exit, visit)) {
          return true;
        }
      }
      return false;
    });
    return lost == 0 && CheckCopies(exit);
  }

 private:
  WARPSAN_HD bool CheckCopies(const HazardSide& exit) const {
    const Extent all = Extent::Of(0, kMaxSharedBytes / kGranuleBytes);
    return place_.TilesOf(place_.rank())
        .ForOverlapping(
            place_.pool(), all, exit.type, [&](LaneMask lanes, const PerLane<Node>& tiles) {
              return LanesWhere(lanes, [&](int lane) {
                       const Tile& tile = *place_.pool().At<Tile>(tiles[lane]);
                       const Witness& copy = tile.witness;
                       if (!MayStillRead(copy)) return false;
                       const Origin origin(copy.data);
                       const auto thread =
                           static_cast<uint16_t>(copy.warp * kLanes + origin.lane());
                       const auto address = static_cast<uint32_t>(
                           SharedAddress(place_.rank(), tile.shape.At(0) * kGranuleBytes));
                       return !Report(
                           HazardKind::kExitDuringCopy, exit,
                           {{copy.site, copy.block, thread, copy.type, copy.time, origin},
                            address});
                     }) == 0;
            });
  }

  // Whether it is a bulk copy's read whose end no thread of the block knew of. Run by one lane.
  WARPSAN_HD bool MayStillRead(const Witness& tile) const {
    if (!tile.type.is_load() || tile.type.via() == Via::kMma) return false;
    const VectorClocks& clocks = place_.clocks();
    const Node known = place_.block().exit_clock;
    const Origin origin(tile.data);
    if (tile.type.is_attached()) {
      return tile.time >= clocks.Attached(known, origin.rank(), origin.slot()) &&
             !MayHaveHeardFlag(tile.time);
    }
    return clocks.Get(known, place_.rank(), ClockRow::kBulkReads, tile.warp).LanesPast(tile.time) ==
           0;
  }

  WARPSAN_HD bool MayHaveHeardFlag(Time since) const {
    return place_.state().signals.last_polled > since;
  }

  WARPSAN_HD bool Report(HazardKind kind, const HazardSide& event, const Visit& visit) const {
    return hazards_.Add(
        {.count = 1,
         .address = visit.address,
         .launch = launch_.tag,
         .kind = kind,
         .relation = event.block == visit.side.block ? Relation::kSameBlock : Relation::kOtherBlock,
         .shared = true,
         .first = event,
         .second = visit.side});
  }

  const HazardTable& hazards_;
  const LaunchDescription& launch_;
  const ClusterPlace& place_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_LIFETIME_CHECK_H_
