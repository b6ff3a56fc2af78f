// Gives an access its sites and what its warp knows, and checks it against the shadow of its space.

#ifndef WARPSAN_SHADOW_CHECK_ACCESS_RUNNER_H_
#define WARPSAN_SHADOW_CHECK_ACCESS_RUNNER_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/access_check.h"
#include "shadow/check/check_view.h"
#include "shadow/check/happens_before.h"
#include "shadow/check/lifetime_check.h"
#include "shadow/order/block_state.h"
#include "shadow/order/channel.h"
#include "shadow/order/events/call_stacks.h"
#include "shadow/order/pipeline/pipeline_order.h"
#include "shadow/order/pipeline/pipeline_state.h"
#include "shadow/order/signals/signal_order.h"
#include "shadow/rule/access_type.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/witness/global_shadow.h"
#include "shadow/witness/read_marks.h"
#include "shadow/witness/shared_shadow.h"

namespace warpsan {

// For one block or cluster. All methods are collective.
template <Variant kVariant>
class AccessRunner {
  static constexpr bool kFollowsSignals = kVariant != Variant::kBarriers;
  static constexpr bool kPipelined = kVariant == Variant::kPipelines;

 public:
  WARPSAN_HD AccessRunner(const CheckView& view, uint32_t worker, LaunchState& launch, Node root)
      : view_(view),
        launch_(launch),
        shared_(view.pool, root, kPipelined ? launch.cluster.size() : 1),
        global_(view.pool, launch, worker) {}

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
    const PipelineOrder pipeline(place);
    return RunAtSites(block, &place, &pipeline, access, lanes, code, sites);
  }

  WARPSAN_HD Outcome RunAtSites(BlockState& block, const ClusterPlace* place,
                                const PipelineOrder* pipeline, Access access, LaneMask lanes,
                                CodeIndex code, PerLane<Site>& sites) {
    const SignalOrder signals(view_.pool, view_.signals.releases, launch_, block, access.warp,
                              kPipelined ? place->first_block() : block.block,
                              kPipelined ? place->clocks().ranks() : 1);
    const HappensBefore<kVariant> order(view_.pool, block.clock, signals, pipeline);
    access.block = block.block;
    const CallStacks stacks(view_, block, access.warp);
    ForLanes(lanes, [&](int lane) { sites[lane] = stacks.SiteOf(access.ThreadOf(lane), code); });

    LaneMask observers = 0;
    if (kFollowsSignals && access.type.is_plain() && access.type.via() == Via::kThread &&
        block.signals.last_observed != 0) {
      observers = LanesWhere(lanes, [&](int lane) {
        const Channel location = Channel::Memory(access.shared, access.addresses[lane], 0, false);
        return signals.HasObserved(location, lane);
      });
    }

    PerLane<uint32_t> bytes;
    const LaneMask users = LanesWhere(lanes, [&](int lane) {
      bytes[lane] =
          access.used_bytes & view_.code.BytesUsedBy(code, launch_.ThreadX(access.warp, lane));
      return bytes[lane] != 0;
    });

    // Lanes may have come to one instruction through different calls.
    for (LaneMask rest = users; rest != 0;) {
      access.site = ValueOfLane(sites, FirstLane(rest));
      access.used_bytes = static_cast<uint16_t>(ValueOfLane(bytes, FirstLane(rest)));
      const bool observed = HasLane(observers, FirstLane(rest));
      access.type.traits.after_observing = observed;
      const LaneMask alike = LanesWhere(rest & (observed ? observers : ~observers), [&](int lane) {
        return sites[lane] == access.site && bytes[lane] == access.used_bytes;
      });
      const Outcome outcome = access.shared
                                  ? Check(shared_, order, access, alike)
                                  : Check(global_, order, access, Unmarked(access, alike));
      if (outcome != Outcome::kDone) return outcome;
      if (kPipelined && access.shared && place->clocks().ranks() > 1 &&
          !LifetimeCheck(view_.hazards, launch_, *place).CheckAccess(*pipeline, access, alike)) {
        return Outcome::kHazardsFull;
      }
      rest &= ~alike;
    }
    return Outcome::kDone;
  }

  // Marks what it may of a global access, and returns the other lanes.
  WARPSAN_HD LaneMask Unmarked(const Access& access, LaneMask lanes) const {
    const ReadMarks marks(view_.pool, view_.written, launch_);
    return LanesWhere(lanes, [&](int lane) {
      return !marks.AreDueFor(access.type) || !marks.Mark(access.addresses[lane] / kLineBytes);
    });
  }

  template <typename Shadow>
  WARPSAN_HD Outcome Check(Shadow& shadow, const HappensBefore<kVariant>& order,
                           const Access& access, LaneMask lanes) {
    return AccessCheck(view_, launch_, shadow, order, access).Run(lanes);
  }

  const CheckView& view_;
  LaunchState& launch_;
  SharedShadow shared_;
  GlobalShadow global_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_ACCESS_RUNNER_H_
