// What a warp knows of other threads' accesses through fences, flags and named barriers, as far as
// one release and one observation tell. Longer paths are the host's to find.

#ifndef WARPSAN_SHADOW_ORDER_SIGNALS_SIGNAL_ORDER_H_
#define WARPSAN_SHADOW_ORDER_SIGNALS_SIGNAL_ORDER_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/order/channel.h"
#include "shadow/order/signal_state.h"
#include "shadow/order/signals/release_cache.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/protocols.h"
#include "shadow/trace/time.h"
#include "shadow/witness/witness.h"

namespace warpsan {

class SignalOrder {
 public:
  // The warp has started. Its cluster has `ranks` blocks from `first_block` on.
  WARPSAN_HD SignalOrder(const Pool& pool, const ReleaseCache& releases,
                         const LaunchDescription& launch, const BlockState& block, int warp,
                         uint32_t first_block, uint32_t ranks)
      : pool_(pool),
        releases_(releases),
        launch_(launch),
        block_(block),
        warp_(warp),
        first_block_(first_block),
        ranks_(ranks) {}

  WARPSAN_HD const Protocols& protocols() const { return launch_.protocols; }

  // False if no path at all can lead here from the witness: the cluster has observed nothing since.
  WARPSAN_HD bool MayFollow(const Witness& witness) const {
    if (witness.block - first_block_ < ranks_) {
      return protocols().order_warps && witness.time <= block_.signals.last_observed;
    }
    return protocols().order_blocks && witness.time <= block_.signals.last_observed_global;
  }

  // As MayFollow within the cluster, but only for what a loop waited for.
  WARPSAN_HD bool MayHaveAwaited(const Witness& witness) const {
    return protocols().order_warps && witness.time <= block_.signals.last_polled;
  }

  // Of the witness's `lanes`, those that are not sure to be released to `lane`.
  WARPSAN_HD LaneMask Unreleased(const Witness& witness, LaneMask lanes, int lane) const {
    if (!MayFollow(witness) || !launch_.plan.Uses(Optimization::kReleaseCache)) return lanes;
    const bool far = witness.block != block_.block;
    for (int which = own().seen[lane].at == own().awaited[lane].at ? 1 : 0; which < 2; ++which) {
      const WarpSignals::Seen seen = which == 0 ? own().awaited[lane] : own().seen[lane];
      if (seen.channel.exists() && (!far || seen.acquired)) {
        lanes = UnreleasedOn(seen.channel, seen.at, witness, lanes);
      }
    }
    // An acquire in this lane also follows what others had observed before a barrier.
    for (int list = far ? 0 : 1; list < 2; ++list) {
      const RecentObservations& recent = list == 0 ? block_.signals.acquired : block_.signals.seen;
      for (uint32_t age = 0; age < recent.size() && lanes != 0; ++age) {
        const Observation entry = recent.At(age);
        if (entry.known_since < witness.time) break;
        if (far && list == 1 ? entry.seen_at < own().acquired_epoch[lane] : Knows(lane, entry)) {
          lanes = UnreleasedOn(entry.channel, entry.seen_at, witness, lanes);
        }
      }
    }
    return lanes;
  }

  // Whether a strong read of this very location, at `since` or later, is ordered before what `lane`
  // does now.
  WARPSAN_HD bool HasObserved(Channel location, int lane, Time since = kNever) const {
    if ((block_.signals.observed_filter & BlockSignals::FilterBit(location)) == 0) return false;
    if (own().seen[lane].channel.start() == location.start() && own().seen[lane].at >= since)
      return true;
    for (uint32_t age = 0; age < block_.signals.seen.size(); ++age) {
      const Observation& entry = block_.signals.seen.At(age);
      if (entry.channel.start() == location.start() && entry.seen_at >= since && Knows(lane, entry))
        return true;
    }
    return false;
  }

 private:
  WARPSAN_HD const WarpSignals& own() const {
    return *pool_.At<WarpSignals>(block_.signals.warps[warp_].lanes);
  }

  WARPSAN_HD bool Knows(int lane, const Observation& entry) const {
    if (!block_.clock.InThisEpoch(entry.known_since)) return true;
    return entry.warp == warp_ &&
           block_.clock.UnorderedLanes(pool_, warp_, entry.lanes, entry.known_since, lane) !=
               entry.lanes;
  }

  WARPSAN_HD LaneMask UnreleasedOn(Channel channel, Time seen_at, const Witness& witness,
                                   LaneMask lanes) const {
    const bool far = witness.block != block_.block;
    if (seen_at < witness.time || (far && !channel.reaches_other_blocks())) return lanes;
    // From the widest releasers down to single lanes, for as long as each of those has released.
    for (int extent = far ? 0 : 1; lanes != 0; ++extent) {
      const Releasers who = extent == 0   ? Releasers::Block(witness.block)
                            : extent == 1 ? Releasers::LanesOf(witness.block, witness.warp)
                            : extent == 2
                                ? Releasers::Warp(witness.block, witness.warp)
                                : Releasers::Lane(witness.block, witness.warp, FirstLane(lanes));
      const LaneMask covered =
          lanes & releases_.Covered(launch_.serial, channel, who, witness.time, seen_at, far);
      if (extent > 2 && covered == 0) break;
      lanes &= ~covered;
    }
    return lanes;
  }

  const Pool& pool_;
  const ReleaseCache& releases_;
  const LaunchDescription& launch_;
  const BlockState& block_;
  int warp_;
  uint32_t first_block_;
  uint32_t ranks_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_SIGNALS_SIGNAL_ORDER_H_
