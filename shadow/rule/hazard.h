// What the analysis finds: for each launch, pair of sites and kind, one example and a count.

#ifndef WARPSAN_SHADOW_RULE_HAZARD_H_
#define WARPSAN_SHADOW_RULE_HAZARD_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/rule/kinds.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/hash.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/sites.h"
#include "shadow/trace/time.h"

namespace warpsan {

struct HazardSide {
  Site site;
  uint32_t block;
  uint16_t thread;  // Linear within the block.
  AccessType type;
  Time time;
  Origin origin;  // If its type has one.
};

struct Hazard {
  // The same for both orders of the two.
  WARPSAN_HD uint64_t sites() const {
    const Site a = first.site;
    const Site b = second.site;
    return a < b ? uint64_t{a} << 32 | b : uint64_t{b} << 32 | a;
  }

  // What a protocol lacks shows only in some of the threads that race, so several keep an example.
  WARPSAN_HD uint32_t sample() const {
    if (first_lanes == 0) return 0;
    return (first.thread >= kLanes ? 1 : 0) | (second.thread >= kLanes ? 2 : 0) |
           (first.block + second.block) % 2 << 2;
  }

  AtomicWord key;  // Zero in an empty slot.
  AtomicWord count;
  uint64_t address;  // A byte that both touch.
  uint32_t launch;
  HazardKind kind;
  Relation relation;
  bool shared;
  bool is_read_only;  // Of a suspect: `second` is such a load, which no path would help.
  HazardSide first;   // In the order of analysis, which between blocks says nothing about time.
  HazardSide second;
  // The rest is set only if the launch tracks signals.
  LaneMask first_lanes;  // Lanes of the first side's warp that made the same access as its thread.
  View second_view;
};

// Conflicts that a path of signals may yet order. The host takes each after the pass, and searches.
struct SuspectList {
  static constexpr uint32_t kKnownRaces = 1 << 12;

  // `launch` is a LaunchState::serial. Returns false if there is no room.
  WARPSAN_HD bool Add(uint64_t launch, const Hazard& suspect) const {
    const uint64_t key = PairKey(launch, suspect);
    if (known_races[key % kKnownRaces] == key) return true;
    const uint32_t index = AtomicAdd(count, 1U);
    if (index < capacity) suspects[index] = suspect;
    return index < capacity;
  }

  WARPSAN_HD static uint64_t PairKey(uint64_t launch, const Hazard& hazard) {
    return HashBits(HashBits(hazard.sites() + 1) + launch);
  }

  Hazard* suspects;
  uint32_t* count;  // May pass the capacity.
  uint32_t capacity;
  // A cache of the PairKey of sites that are known to race, whose further suspects are dropped.
  const uint64_t* known_races;
};

// A hash table that the host empties after each pass.
struct HazardTable {
  // Adds hazard.count to the count of those with its key. Returns false if there is no room.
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
        slot.first_lanes = hazard.first_lanes;
        slot.second_view = hazard.second_view;
        AtomicAdd(used, 1U);
      }
      AtomicAdd(&slot.count, hazard.count);
      return true;
    }
    return false;
  }

  WARPSAN_HD static AtomicWord KeyOf(const Hazard& hazard) {
    const uint64_t rest = uint64_t{hazard.launch} << 32 | hazard.sample() << 16 |
                          static_cast<uint32_t>(hazard.kind) << 8 |
                          static_cast<uint32_t>(hazard.relation) << 1 | (hazard.shared ? 1 : 0);
    return HashBits(HashBits(hazard.sites() + 1) ^ rest) | 1;
  }

  Hazard* slots;
  uint32_t* used;
  uint32_t capacity;  // A power of two.
  SuspectList suspects;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RULE_HAZARD_H_
