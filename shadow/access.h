// The access under analysis: lanes of one warp at one site.

#ifndef WARPSAN_SHADOW_ACCESS_H_
#define WARPSAN_SHADOW_ACCESS_H_

#include <cstdint>

#include "shadow/block_clock.h"
#include "shadow/hazard.h"
#include "shadow/knowledge.h"
#include "shadow/lanes.h"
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

  WARPSAN_HD HazardSide SideOf(int lane) const {
    return {site, block, static_cast<uint16_t>(warp * kLanes + lane), type, time};
  }

  // Of the `lanes` of an earlier witness, those that are not known to be ordered before `lane`.
  WARPSAN_HD LaneMask Unordered(const Pool& pool, const Witness& witness, LaneMask lanes,
                                int lane) const {
    if (witness.block == block) {
      if (!clock->InThisEpoch(witness.time)) return 0;
      if (witness.warp == warp)
        lanes = clock->UnorderedLanes(pool, warp, lanes, witness.time, lane);
    }
    return knowledge == nullptr || lanes == 0 ? lanes : knowledge->Unreleased(witness, lanes, lane);
  }

  // Whether one of the two is a strong write that the other's thread has seen.
  WARPSAN_HD bool IsOrderedByObservation(const Witness& witness, int lane) const {
    if (knowledge == nullptr) return false;
    const bool is_later = witness.time < time;
    const AccessType earlier = is_later ? witness.type : type;
    const AccessType later = is_later ? type : witness.type;
    if (later.after_observing == 0 || earlier.is_plain() || earlier.is_load()) return false;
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
  const Knowledge* knowledge;  // Null unless the launch tracks signals.
  Time time;
  Site site;
  uint32_t block;
  int warp;
  AccessType type;
  uint16_t used_bytes;
  bool shared;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ACCESS_H_
