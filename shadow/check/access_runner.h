// Gives an access its sites and what its warp knows, and checks it against the shadow of its space.

#ifndef WARPSAN_SHADOW_CHECK_ACCESS_RUNNER_H_
#define WARPSAN_SHADOW_CHECK_ACCESS_RUNNER_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/access_check.h"
#include "shadow/check/check_view.h"
#include "shadow/check/happens_before.h"
#include "shadow/check/lifetime_check.h"
#include "shadow/check/tile_check.h"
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
#include "shadow/trace/tile_shape.h"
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

  // The same for a tile of the block of that rank, which starts so many bytes into its granules.
  WARPSAN_HD_CALLED Outcome RunTile(const ClusterPlace& place, Access& access, CodeIndex code,
                                    uint32_t rank, const TileShape& shape, uint32_t byte) {
    const PipelineOrder pipeline(place);
    const HappensBefore<kVariant> order(view_.pool, place.block_clock(),
                                        SignalsOf(place.state(), &place, access.warp), &pipeline);
    access.block = place.state().block;
    access.site = SiteOfIssuer(place, access, code);
    const Outcome outcome =
        TileCheck(view_, launch_, place, shared_, order, access).CheckTile(rank, shape, byte);
    if (outcome != Outcome::kDone || rank == place.rank()) return outcome;
    Once([&] { access.addresses[0] = SharedAddress(rank, shape.At(0) * kGranuleBytes + byte); });
    return LifetimeCheck(view_.hazards, launch_, place).CheckAccess(pipeline, access, LaneBit(0))
               ? Outcome::kDone
               : Outcome::kHazardsFull;
  }

  // Of an access that has issuers.
  WARPSAN_HD Site SiteOfIssuer(const ClusterPlace& place, const Access& access,
                               CodeIndex code) const {
    const CallStacks stacks(view_, place.state(), access.warp);
    return OnceForAll([&] { return stacks.SiteOf(access.ThreadOf(0), code); });
  }

 private:
  WARPSAN_HD SignalOrder SignalsOf(const BlockState& block, const ClusterPlace* place,
                                   int warp) const {
    return {view_.pool,
            view_.signals.releases,
            launch_,
            block,
            warp,
            kPipelined ? place->first_block() : block.block,
            kPipelined ? place->clocks().ranks() : 1};
  }

  // What a pipeline asks of a thread's access to shared memory, besides the lines.
  WARPSAN_HD Outcome CheckInPipeline(const ClusterPlace& place, const PipelineOrder& pipeline,
                                     const HappensBefore<kVariant>& order, const Access& access,
                                     LaneMask lanes) {
    Once([&] { place.own().last_shared_access = access.time; });
    const Outcome outcome =
        TileCheck(view_, launch_, place, shared_, order, access).CheckLanes(lanes);
    if (outcome != Outcome::kDone || place.clocks().ranks() == 1) return outcome;
    return LifetimeCheck(view_.hazards, launch_, place).CheckAccess(pipeline, access, lanes)
               ? Outcome::kDone
               : Outcome::kHazardsFull;
  }

  WARPSAN_HD_CALLED Outcome RunInCluster(BlockState& block, const ClusterPlace& place,
                                         const Access& access, LaneMask lanes, CodeIndex code,
                                         PerLane<Site>& sites) {
    const PipelineOrder pipeline(place);
    return RunAtSites(block, &place, &pipeline, access, lanes, code, sites);
  }

  WARPSAN_HD Outcome RunAtSites(BlockState& block, const ClusterPlace* place,
                                const PipelineOrder* pipeline, Access access, LaneMask lanes,
                                CodeIndex code, PerLane<Site>& sites) {
    const SignalOrder signals = SignalsOf(block, place, access.warp);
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
      Outcome outcome = access.shared ? Check(shared_, order, access, alike)
                                      : Check(global_, order, access, Unmarked(access, alike));
      if constexpr (kPipelined) {
        if (outcome == Outcome::kDone && access.shared)
          outcome = CheckInPipeline(*place, *pipeline, order, access, alike);
      }
      if (outcome != Outcome::kDone) return outcome;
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
