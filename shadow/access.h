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
  WARPSAN_HD bool IsOrderedByObservation(const Witness& witness) const {
    if (knowledge == nullptr) return false;
    const AccessType earlier = witness.time < time ? witness.type : type;
    const AccessType later = witness.time < time ? type : witness.type;
    return later.after_observing != 0 && !earlier.is_plain() && !earlier.is_load();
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
