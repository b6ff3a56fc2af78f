// What the analysis finds: for each launch, pair of sites and kind, one example and a count.

#ifndef WARPSAN_SHADOW_HAZARD_H_
#define WARPSAN_SHADOW_HAZARD_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/sites.h"

namespace warpsan {

struct HazardSide {
  Site site;
  uint32_t block;
  uint16_t thread;  // Linear within the block.
  AccessType type;
};

struct Hazard {
  AtomicWord key;  // Zero in an empty slot.
  AtomicWord count;
  uint64_t address;  // A byte that both touch.
  uint32_t launch;
  HazardKind kind;
  Relation relation;
  bool shared;
  HazardSide first;  // In the order of analysis, which between blocks says nothing about time.
  HazardSide second;
};

// A hash table that the host empties after each pass.
struct HazardTable {
  // Adds hazard.count to the count. Returns false if there is no room.
  WARPSAN_HD bool Add(Hazard hazard) const {
    constexpr int kMaxProbes = 64;
    const AtomicWord key = KeyOf(hazard);
    for (int probe = 0; probe < kMaxProbes; ++probe) {
      Hazard& slot = slots[(key / 2 + probe) & (capacity - 1)];
      AtomicWord found = LoadFresh(&slot.key);
      if (found == 0) found = AtomicCompareAndSwap(&slot.key, AtomicWord{0}, key);
      if (found != 0 && found != key) continue;
      if (found == 0) {
        slot.address = hazard.address;
        slot.launch = hazard.launch;
        slot.kind = hazard.kind;
        slot.relation = hazard.relation;
        slot.shared = hazard.shared;
        slot.first = hazard.first;
        slot.second = hazard.second;
        AtomicAdd(used, 1U);
      }
      AtomicAdd(&slot.count, hazard.count);
      return true;
    }
    return false;
  }

  WARPSAN_HD static AtomicWord KeyOf(const Hazard& hazard) {
    const Site a = hazard.first.site;
    const Site b = hazard.second.site;
    const uint64_t sites = a < b ? uint64_t{a} << 32 | b : uint64_t{b} << 32 | a;
    const uint64_t rest = uint64_t{hazard.launch} << 32 | static_cast<uint32_t>(hazard.kind) << 8 |
                          static_cast<uint32_t>(hazard.relation) << 1 | (hazard.shared ? 1 : 0);
    return Scramble(Scramble(sites + 1) ^ rest) | 1;
  }

  Hazard* slots;
  uint32_t* used;
  uint32_t capacity;  // A power of two.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_HAZARD_H_
