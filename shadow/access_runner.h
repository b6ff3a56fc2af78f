// Gives an access its sites and what its warp knows, and checks it against the shadow of its space.

#ifndef WARPSAN_SHADOW_ACCESS_RUNNER_H_
#define WARPSAN_SHADOW_ACCESS_RUNNER_H_

#include <cstdint>

#include "shadow/access.h"
#include "shadow/access_check.h"
#include "shadow/block_state.h"
#include "shadow/call_stacks.h"
#include "shadow/global_shadow.h"
#include "shadow/knowledge.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/lifetime_check.h"
#include "shadow/marker.h"
#include "shadow/pass.h"
#include "shadow/pipeline_order.h"
#include "shadow/portable.h"
#include "shadow/shared_shadow.h"

namespace warpsan {

// What orders the accesses of a launch. Each includes those before it, and has code of its own.
enum class Tracking : uint8_t { kBarriers, kSignals, kPipelines };

// For one block or cluster. All methods are uniform.
template <Tracking kTracking>
class AccessRunner {
  static constexpr bool kTracksSignals = kTracking != Tracking::kBarriers;
  static constexpr bool kPipelined = kTracking == Tracking::kPipelines;

 public:
  WARPSAN_HD AccessRunner(const Pass& pass, uint32_t worker, LaunchState& launch, Node root)
      : pass_(pass),
        launch_(launch),
        shared_(pass.pool, root, kPipelined ? launch.cluster.size() : 1),
        global_(pass.pool, pass.code, launch, worker) {}

  WARPSAN_HD SharedShadow& shared() { return shared_; }

  // Of `access`, the caller sets all that the record gives. `place` is null unless the launch is
  // pipelined. Leaves each lane's site in `sites`.
  WARPSAN_HD Outcome Run(BlockState& block, const ClusterPlace* place, const Access& access,
                         LaneMask lanes, CodeIndex code, PerLane<Site>& sites) {
    if constexpr (kPipelined) {
      return RunInCluster(block, *place, access, lanes, code, sites);
    } else {
      return RunAtSites(block, nullptr, nullptr, access, lanes, code, sites);
    }
  }

 private:
  WARPSAN_HD_CALLED Outcome RunInCluster(BlockState& block, const ClusterPlace& place,
                                         const Access& access, LaneMask lanes, CodeIndex code,
                                         PerLane<Site>& sites) {
    const PipelineOrder order(place);
    return RunAtSites(block, &place, &order, access, lanes, code, sites);
  }

  WARPSAN_HD Outcome RunAtSites(BlockState& block, const ClusterPlace* place,
                                const PipelineOrder* order, Access access, LaneMask lanes,
                                CodeIndex code, PerLane<Site>& sites) {
    const Knowledge knowledge(pass_.pool, pass_.releases, launch_, block, access.warp,
                              kPipelined ? place->first_block() : block.block,
                              kPipelined ? place->clocks().ranks() : 1);
    access.clock = &block.clock;
    access.knowledge = kTracksSignals ? &knowledge : nullptr;
    access.pipeline = order;
    access.block = block.block;
    const CallStacks stacks(pass_, block, access.warp);
    ForLanes(lanes, [&](int lane) { sites[lane] = stacks.SiteOf(access.ThreadOf(lane), code); });

    LaneMask observers = 0;
    if (kTracksSignals && access.type.is_plain() && access.type.via() == Via::kThread &&
        block.signals.last_observed != 0) {
      observers = LanesWhere(lanes, [&](int lane) {
        const Channel location = Channel::Memory(access.shared, access.addresses[lane], 0, false);
        return knowledge.HasObserved(location, lane);
      });
    }

    // Lanes may have come to one instruction through different calls.
    for (LaneMask rest = Users(access, lanes, code); rest != 0;) {
      access.site = ValueOfLane(sites, FirstLane(rest));
      const bool observed = HasLane(observers, FirstLane(rest));
      access.type.traits.after_observing = observed;
      const LaneMask alike = LanesWhere(rest & (observed ? observers : ~observers),
                                        [&](int lane) { return sites[lane] == access.site; });
      const Outcome outcome = access.shared ? Check(shared_, access, alike)
                                            : Check(global_, access, Unmarked(access, alike, code));
      if (outcome != Outcome::kDone) return outcome;
      if (kPipelined && access.shared && place->clocks().ranks() > 1 &&
          !LifetimeCheck(pass_.hazards, launch_, *place).CheckAccess(access, alike)) {
        return Outcome::kHazardsFull;
      }
      rest &= ~alike;
    }
    return Outcome::kDone;
  }

  WARPSAN_HD LaneMask Users(const Access& access, LaneMask lanes, CodeIndex code) const {
    const ThreadSet threads = pass_.code.instructions[code].users;
    if (threads.is_all()) return lanes;
    return LanesWhere(
        lanes, [&](int lane) { return threads.Contains(launch_.ThreadX(access.warp, lane)); });
  }

  // Marks what it may of a global access, and returns the other lanes.
  WARPSAN_HD LaneMask Unmarked(const Access& access, LaneMask lanes, CodeIndex code) const {
    const Marker marker(pass_, launch_);
    const bool marks =
        access.type.is_load() && LanesWhere(LaneBit(FirstLane(lanes)), [&](int lane) {
                                   return marker.Takes(code, access.site, access.addresses[lane]);
                                 }) != 0;
    return marks ? marker.MarkLanes(lanes, [&](int lane) { return access.addresses[lane]; })
                 : lanes;
  }

  template <typename Shadow>
  WARPSAN_HD Outcome Check(Shadow& shadow, const Access& access, LaneMask lanes) {
    return AccessCheck<Shadow>(pass_.pool, pass_.hazards, launch_, shadow, access).Run(lanes);
  }

  const Pass& pass_;
  LaunchState& launch_;
  SharedShadow shared_;
  GlobalShadow global_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ACCESS_RUNNER_H_
