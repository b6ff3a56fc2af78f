// The access under analysis: lanes of one warp at one site. If its type is spread, the lanes stand
// for parts of one operation instead, which `issuers` started.

#ifndef WARPSAN_SHADOW_ACCESS_H_
#define WARPSAN_SHADOW_ACCESS_H_

#include <cstdint>

#include "shadow/block_clock.h"
#include "shadow/hazard.h"
#include "shadow/knowledge.h"
#include "shadow/lanes.h"
#include "shadow/operand_memo.h"
#include "shadow/pipeline_order.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/record.h"
#include "shadow/sites.h"
#include "shadow/witness.h"

namespace warpsan {

struct Access {
  WARPSAN_HD int OffsetOf(int lane) const { return static_cast<int>(addresses[lane] % kLineBytes); }
  WARPSAN_HD uint32_t GranuleOf(int lane) const { return OffsetOf(lane) / kGranuleBytes; }

  // One bit for each byte of its granule that `lane` really uses.
  WARPSAN_HD uint32_t BytesOf(int lane) const {
    return uint32_t{used_bytes} << addresses[lane] % kGranuleBytes;
  }

  // The lane of the thread that makes the access of `lane`.
  WARPSAN_HD int ThreadOf(int lane) const { return issuers != 0 ? FirstLane(issuers) : lane; }

  // What its witness has as `data`.
  WARPSAN_HD uint16_t DataOf(int lane) const {
    if (pipeline != nullptr && type.has_origin()) return origin.bits();
    return type.is_store() ? static_cast<uint16_t>(values[lane]) : used_bytes;
  }

  WARPSAN_HD HazardSide SideOf(int lane) const {
    return {site, block, static_cast<uint16_t>(warp * kLanes + ThreadOf(lane)), type, time, origin};
  }

  // Of the `lanes` of an earlier witness, those that are not known to be ordered before `lane`.
  WARPSAN_HD LaneMask Unordered(const Pool& pool, const Witness& witness, LaneMask lanes,
                                int lane) const {
    if (pipeline != nullptr) {
      lanes &= ~FinishedInCluster(witness, lane);
      // What signals have released says nothing of when it was complete.
      if (witness.type.is_async()) return lanes;
    } else if (witness.block == block) {
      if (!clock->InThisEpoch(witness.time)) return 0;
      if (witness.warp == warp)
        lanes = clock->UnorderedLanes(pool, warp, lanes, witness.time, lane);
    }
    return knowledge == nullptr || lanes == 0
               ? lanes
               : knowledge->Unreleased(witness, lanes, ThreadOf(lane));
  }

  // The lanes of a witness that is alike, which cannot be complete any later than `lane`.
  WARPSAN_HD LaneMask Outlasts(const Witness& witness, int lane) const {
    if (pipeline == nullptr || !type.is_async() || witness.block != block || witness.warp != warp) {
      return 0;
    }
    return type.is_spread() ? kAllLanes : LaneBit(lane);
  }

  // Lanes of a conflicting witness that barriers order before `lane`, but without a fence they
  // need.
  struct Unfenced {
    LaneMask lanes = 0;
    HazardKind kind = HazardKind::kNone;
  };
  WARPSAN_HD Unfenced FindUnfenced(const Witness& witness, LaneMask lanes, int lane) const {
    if (pipeline == nullptr || witness.type.via() != Via::kThread || witness.type.is_load() ||
        (witness.block == block && !type.is_spread())) {
      return {};
    }
    lanes &= FinishedInCluster(witness, lane);
    // The fence may lie on a path of signals.
    if (lanes == 0 || knowledge->MayHaveAwaited(witness)) return {};
    const auto past = [&](Stream stream) {
      return pipeline->Past(stream, witness, Askers::Warp());
    };
    if (witness.block != block) {
      const LaneMask held = lanes & ~past(Stream::kReleased);
      if (held != 0) return {held, HazardKind::kMissingRelease};
    }
    if (!type.is_spread()) return {};
    // A fence after the barrier is too late only for another warp's write to what is read here.
    const bool needs_writer = shared && type.is_load() && RelationTo(witness) > Relation::kSameWarp;
    lanes &= ~past(Stream::kFenced) & ~(needs_writer ? 0 : past(Stream::kFencedHere));
    return {lanes, HazardKind::kMissingProxyFence};
  }

  // What a race with `lanes` of the witness lacks, where `kind` takes no account of vector clocks.
  WARPSAN_HD HazardKind Refine(HazardKind kind, const Witness& witness, LaneMask lanes) const {
    if (pipeline == nullptr || !pipeline->InCluster(witness.block)) return kind;
    const LaneMask threads = witness.ThreadsOf(lanes);
    if ((pipeline->Finished(witness, Askers::InLockStep()) & threads) != 0) {
      return HazardKind::kMissingWarpSync;
    }
    const bool in_flight = witness.type.is_async() && (pipeline->Started(witness) & threads) != 0;
    return in_flight ? HazardKind::kMissingWait : kind;
  }

  WARPSAN_HD LaneMask FinishedInCluster(const Witness& witness, int lane) const {
    if (!pipeline->InCluster(witness.block)) return 0;
    // An operation that stalled half way meets itself.
    if (witness.type.is_async() && witness.time == stamp && witness.site == site &&
        witness.block == block && witness.warp == warp) {
      return kAllLanes;
    }
    // The compiler has a whole warp initialize an mbarrier for the one lane that was to.
    const bool any_lane = type.via() == Via::kMbarrier || witness.type.via() == Via::kMbarrier ||
                          (witness.type.is_spread() && Origin(witness.data).is_vague());
    const Askers askers = any_lane                  ? Askers::InLockStep()
                          : CountLanes(issuers) > 1 ? Askers::Warp()
                                                    : Askers::Lane(ThreadOf(lane));
    const LaneMask threads = pipeline->Finished(witness, askers);
    if (!witness.type.is_spread()) return threads;
    return (threads & witness.ThreadsOf(kAllLanes)) != 0 ? kAllLanes : 0;
  }

  // Whether one of the two is a strong write that the other's thread has seen.
  WARPSAN_HD bool IsOrderedByObservation(const Witness& witness, int lane) const {
    if (knowledge == nullptr || witness.type.via() != Via::kThread) return false;
    const bool is_later = witness.time < time;
    const AccessType earlier = is_later ? witness.type : type;
    const AccessType later = is_later ? type : witness.type;
    if (later.traits.after_observing == 0 || earlier.is_plain() || earlier.is_load()) return false;
    // Threads that count and then read the total cannot each have seen all the others, though their
    // records may allow it. One that knows itself to be the last has a protocol, and so a fence.
    if (later.is_load() && !earlier.is_store() && !knowledge->protocols().order_warps) return false;
    // The SignalGate has all that an observation saw analysed before what follows it.
    if (!is_later) return !knowledge->protocols().order_blocks;
    return knowledge->HasObserved(Channel::Memory(shared, addresses[lane], 0, false), lane,
                                  witness.time);
  }

  WARPSAN_HD Relation RelationTo(const Witness& witness) const {
    if (witness.block != block) return Relation::kOtherBlock;
    return witness.warp != warp ? Relation::kSameBlock : Relation::kSameWarp;
  }

  PerLane<uint64_t> addresses;  // Aligned to the size.
  PerLane<uint32_t> values;     // Fingerprints of a store; otherwise 0.
  const BlockClock* clock;
  const Knowledge* knowledge;      // Null unless the launch tracks signals.
  const PipelineOrder* pipeline;   // Null unless it is pipelined.
  PerLane<WritesMet>* writes_met;  // If not null, the check adds to it.
  Time time;
  Time stamp;        // The time that its witness gets. It is earlier only for a wgmma.
  LaneMask issuers;  // 0 unless it is spread.
  Origin origin;
  Site site;
  uint32_t block;
  int warp;
  AccessType type;
  uint16_t used_bytes;
  bool shared;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ACCESS_H_
