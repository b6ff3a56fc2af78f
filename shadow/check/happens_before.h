// Every way in which an earlier access can be ordered before a later one.
//
//   Way                                                       Decided by
//   1. One thread made both, or a __syncwarp or               ByBarriers
//      __syncthreads lies between them
//   2. A chain of mbarriers, named or cluster barriers and    ByVectorClocks, which includes 1
//      waits for asynchronous operations, in a pipeline
//   3. One signal: a fence, a strong write, a strong read     Unordered, from the release cache
//      of that and an acquire; or a named barrier
//   4. The earlier one is a strong write, and the later       ByObservation
//      thread has seen it                                    and MayHaveBeenObserved
//   5. A longer path of signals                               MayBeBySignals makes the pair a
//                                                             suspect; host/engine/path_search.h
//   6. They are of two operations, which streams, events      host/order/stream_order.h and
//      or a flag order                                        host/order/flag_links.h
//
// Memory that malloc gives out anew is not the same memory: see witness/heap_reuse.h.
//
// Shuffles and votes order nothing. The first four are decided here, as the records are applied.

#ifndef WARPSAN_SHADOW_CHECK_HAPPENS_BEFORE_H_
#define WARPSAN_SHADOW_CHECK_HAPPENS_BEFORE_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/order/block_clock.h"
#include "shadow/order/channel.h"
#include "shadow/order/pipeline/pipeline_order.h"
#include "shadow/order/signals/signal_order.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/kinds.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/protocols.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// What is known to lie before the next access of one warp. Every method is run by one lane, and
// asks about lane `lane` of `access`, which is that warp's. A `witness` is of an earlier access.
// Masks name lanes of the witness.
template <Variant kVariant>
class HappensBefore {
 public:
  static constexpr bool kFollowsSignals = kVariant != Variant::kBarriers;
  static constexpr bool kPipelined = kVariant == Variant::kPipelines;

  // `pipeline` is null unless kPipelined. It and `clock` outlive this.
  WARPSAN_HD HappensBefore(const Pool& pool, const BlockClock& clock, const SignalOrder& signals,
                           const PipelineOrder* pipeline)
      : pool_(pool), clock_(clock), signals_(signals), pipeline_(pipeline) {}

  WARPSAN_HD const BlockClock& clock() const { return clock_; }
  WARPSAN_HD Protocols protocols() const {
    return kFollowsSignals ? signals_.protocols() : Protocols{};
  }

  // The cluster of a block. Outside a pipeline each block is its own.
  WARPSAN_HD uint32_t ClusterOf(uint32_t block) const {
    return kPipelined ? pipeline_->ClusterOf(block) : block;
  }

  // Those of `lanes` that none of the ways 1 to 3 orders.
  WARPSAN_HD LaneMask Unordered(const Access& access, int lane, const Witness& witness,
                                LaneMask lanes) const {
    lanes &= ~(kPipelined ? ByVectorClocks(access, lane, witness)
                          : ByBarriers(access, lane, witness, lanes));
    // A signal tells that an asynchronous operation was issued, and not that it is complete.
    if (!kFollowsSignals || lanes == 0 || witness.type.is_async()) return lanes;
    return signals_.Unreleased(witness, lanes, access.ThreadOf(lane));
  }

  // Way 4, if the write was analysed first.
  WARPSAN_HD bool ByObservation(const Access& access, int lane, const Witness& witness) const {
    if (witness.time >= access.time || !MayObserve(access.type, witness.type)) return false;
    const Channel location = Channel::Memory(access.shared, access.addresses[lane], 0, false);
    return !access.is_read_only && signals_.HasObserved(location, lane, witness.time);
  }

  // The other way round, the host looks up when the witness's block observed. Where the SignalGate
  // applies, all that an observation saw is analysed before what follows it.
  WARPSAN_HD bool MayHaveBeenObserved(const Access& access, const Witness& witness) const {
    return witness.time >= access.time && MayObserve(witness.type, access.type) &&
           !protocols().order_blocks;
  }

  // False if way 5 is impossible.
  WARPSAN_HD bool MayBeBySignals(const Witness& witness) const {
    return kFollowsSignals && signals_.MayFollow(witness);
  }

  struct Unfenced {
    LaneMask lanes = 0;
    HazardKind kind = HazardKind::kNone;  // Names the fence.
  };

  // Those of `lanes`, all ordered, for which way 2 is not enough without a fence that they lack.
  WARPSAN_HD Unfenced LackingFence(const Access& access, int lane, const Witness& witness,
                                   LaneMask lanes) const {
    const bool same_block = witness.block == access.block;
    const bool is_write = witness.type.via() == Via::kThread && !witness.type.is_load();
    const bool crosses_proxies =
        access.type.is_spread() &&
        (witness.type.via() == Via::kThread ||
         (witness.type.via() == Via::kCopy && access.type.via() != Via::kMma));
    if (!kPipelined || !(crosses_proxies || (is_write && !same_block))) return {};
    lanes &= ByVectorClocks(access, lane, witness);
    // The fence may lie on a path of signals.
    if (lanes == 0 || signals_.MayHaveAwaited(witness)) return {};
    const auto past = [&](ClockRow row) { return pipeline_->Past(row, witness, Askers::Warp()); };
    if (is_write && !same_block) {
      const LaneMask held = lanes & ~past(ClockRow::kReleased);
      if (held != 0) return {held, HazardKind::kMissingRelease};
    }
    if (!crosses_proxies) return {};
    // A fence after the barrier is too late only for another warp's write to what is read here.
    const bool needs_writer =
        access.shared && access.type.is_load() && access.RelationTo(witness) > Relation::kSameWarp;
    lanes &= ~past(ClockRow::kFenced) & ~(needs_writer ? 0 : past(ClockRow::kFencedHere));
    return {lanes, is_write ? HazardKind::kMissingProxyFence : HazardKind::kUnfencedReuse};
  }

  // The kind of a race with `lanes` that way 2 nearly orders; or else `kind`.
  WARPSAN_HD HazardKind WhatIsMissing(HazardKind kind, const Access& access, const Witness& witness,
                                      LaneMask lanes) const {
    if (!kPipelined || !pipeline_->InCluster(witness.block)) return kind;
    const LaneMask threads = witness.ThreadsOf(lanes);
    if ((pipeline_->Finished(witness, Askers::InLockStep()) & threads) != 0) {
      return HazardKind::kMissingWarpSync;
    }
    if (witness.type.is_attached() || access.type.is_attached()) {
      const HazardKind fault =
          access.type.is_attached()
              ? pipeline_->FaultOfMbarrier(access.origin, witness.block, witness.warp, true)
              : pipeline_->FaultOfMbarrier(Origin(witness.data), access.block, access.warp, false);
      if (fault != HazardKind::kNone) return fault;
    }
    const bool in_flight = witness.type.is_async() && (pipeline_->Started(witness) & threads) != 0;
    return in_flight ? HazardKind::kMissingWait : kind;
  }

 private:
  WARPSAN_HD bool MayObserve(AccessType later, AccessType earlier) const {
    if (!kFollowsSignals || !later.traits.after_observing || earlier.via() != Via::kThread ||
        earlier.is_plain() || earlier.is_load()) {
      return false;
    }
    // Threads that count and then read the total cannot each have seen all the others, though their
    // records may allow it. One that knows itself to be the last has a protocol, and so a fence.
    return !later.is_load() || earlier.is_store() || protocols().order_warps;
  }

  WARPSAN_HD LaneMask ByBarriers(const Access& access, int lane, const Witness& witness,
                                 LaneMask lanes) const {
    if (witness.block != access.block) return 0;
    if (!clock_.InThisEpoch(witness.time)) return kAllLanes;
    if (witness.warp != access.warp) return 0;
    return ~clock_.UnorderedLanes(pool_, access.warp, lanes, witness.time, lane);
  }

  WARPSAN_HD LaneMask ByVectorClocks(const Access& access, int lane, const Witness& witness) const {
    if (!pipeline_->InCluster(witness.block)) return 0;
    // An operation that stalled half way meets itself.
    if (witness.type.is_async() && witness.time == access.stamp && witness.site == access.site &&
        witness.block == access.block && witness.warp == access.warp) {
      return kAllLanes;
    }
    // The compiler has a whole warp initialize an mbarrier for the one lane that was to.
    const bool any_lane = access.type.via() == Via::kMbarrier ||
                          witness.type.via() == Via::kMbarrier ||
                          (witness.type.is_spread() && Origin(witness.data).is_vague());
    const Askers askers = any_lane                         ? Askers::InLockStep()
                          : CountLanes(access.issuers) > 1 ? Askers::Warp()
                                                           : Askers::Lane(access.ThreadOf(lane));
    const LaneMask threads = pipeline_->Finished(witness, askers);
    if (!witness.type.is_spread()) return threads;
    return (threads & witness.ThreadsOf(kAllLanes)) != 0 ? kAllLanes : 0;
  }

  const Pool& pool_;
  const BlockClock& clock_;
  SignalOrder signals_;
  const PipelineOrder* pipeline_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_HAPPENS_BEFORE_H_
