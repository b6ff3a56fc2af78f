// Reads out of a finished launch's shadow which bytes of global memory each site touched. The host
// compares these footprints between launches.
//
// Nothing more is recorded for this. So where like sites crowd on one address, only some show.

#ifndef WARPSAN_SHADOW_WITNESS_FOOTPRINT_H_
#define WARPSAN_SHADOW_WITNESS_FOOTPRINT_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/hash.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/witness/read_marks.h"
#include "shadow/witness/witness.h"

namespace warpsan {

inline constexpr uint32_t kLineGroups = kLinesPerChunk / kLanes;

// A bit for each byte of a line.
struct alignas(16) LineBytes {
  WARPSAN_HD bool any() const { return (low | high) != 0; }
  WARPSAN_HD bool operator==(const LineBytes& other) const {
    return low == other.low && high == other.high;
  }

  AtomicWord low;
  AtomicWord high;
};

// Stands for the loads that left read marks. They read some bytes of each of its lines. It sorts
// after all others.
inline constexpr Site kMarkedSite = kNoCaller;

// Any write conflicts with such a load, and it may be that of a flag.
WARPSAN_HD AccessType TypeOfMarks() {
  return MakeAccessType(Operation::kLoad, 0, InstructionTraits{.strength = Strength::kBlock});
}

// What one site of one launch touched of one page. `masks` LineBytes follow it: one for each of its
// lines, or a single one for them all.
struct alignas(16) PageUse {
  LaneMask lines[kLineGroups];
  uint64_t page;
  uint32_t launch;
  Site site;
  uint32_t digest;  // Of the stored values and their addresses, each counted once.
  ValueHash value;
  bool has_one_value;
  bool overwrites;  // It stored different values to one address, and the shadow may lack some.
  AccessType type;
  uint16_t masks;
};
inline constexpr uint32_t kUnitsPerPageUse = sizeof(PageUse) / sizeof(LineBytes);

struct FootprintList {
  // Returns the unit at which its masks go, or 0 if the list is full. Run by one lane.
  WARPSAN_HD AtomicWord Add(const PageUse& use) const {
    const AtomicWord size = kUnitsPerPageUse + use.masks;
    const AtomicWord start = AtomicAdd(count, size);
    if (start + size > capacity) return 0;
    *reinterpret_cast<PageUse*>(units + start) = use;
    return start + kUnitsPerPageUse;
  }

  LineBytes* units;
  AtomicWord* count;  // May pass the capacity, and then says how much is needed.
  uint64_t capacity;
};

// For one page. All methods are collective, but for those that take a lane.
class FootprintReader {
 public:
  // `lines` is the page's chunk.
  WARPSAN_HD FootprintReader(const Pool& pool, const FootprintList& list, uint64_t page, Node lines)
      : pool_(pool), list_(list), page_(page), lines_(lines) {}

  WARPSAN_HD void Run(uint32_t launch) {
    for (Site site{}; site != kNoSite; site = Site{LeastOf(kAllLanes, next_site_)}) {
      // A tensor-map copy makes two accesses: of its map, and of its tensor.
      for (const bool of_map : {false, true}) {
        if (!ReadSite(launch, site, of_map)) break;
      }
    }
  }

 private:
  static constexpr Site kNoSite = kNoCaller;
  static constexpr uint32_t kNoValue = ~uint32_t{0};

  // Lists that use by `site`, if it has any, and finds the next higher site. Returns whether the
  // site has the other use.
  WARPSAN_HD bool ReadSite(uint32_t launch, Site site, bool of_map) {
    ForLanes(kAllLanes, [&](int lane) {
      next_site_[lane] = kNoSite;
      least_value_[lane] = kNoValue;
      value_bits_[lane] = digest_[lane] = 0;
      overwrites_[lane] = has_other_use_[lane] = false;
    });
    PageUse use = {.page = page_, .launch = launch, .site = site};
    LaneMask users = 0;
    for (uint32_t group = 0; group < kLineGroups; ++group) {
      use.lines[group] = LanesWhere(kAllLanes, [&](int lane) {
        bytes_[group][lane] = ReadLine(lane, group * kLanes + lane, site, of_map);
        return bytes_[group][lane].any();
      });
      users |= use.lines[group];
    }
    if (users != 0) {
      use.type = BitCast<AccessType>(ValueOfLane(type_, FirstLane(users)));
      use.digest = SumOf(users, digest_);
      use.overwrites = LanesWhere(users, [&](int lane) { return overwrites_[lane]; }) != 0;
      use.value = static_cast<ValueHash>(UnionOf(users, value_bits_));
      use.has_one_value = LeastOf(users, least_value_) == use.value;
      Append(use);
    }
    return LanesWhere(kAllLanes, [&](int lane) { return has_other_use_[lane]; }) != 0;
  }

  WARPSAN_HD LineBytes ReadLine(int lane, uint32_t index, Site site, bool of_map) {
    LineBytes bytes = {};
    ValueHash values[kLineBytes];  // By offset, where `bytes` has that of a store.
    ForEachWitnessOfLine(pool_, pool_.At<ShadowLine>(lines_)[index], [&](const Witness& witness) {
      if (witness.site > site && witness.site < next_site_[lane]) next_site_[lane] = witness.site;
      if (witness.site != site) return;
      if (witness.type.traits.reads_map == of_map) return Add(lane, index, witness, bytes, values);
      has_other_use_[lane] = true;
    });
    return bytes;
  }

  WARPSAN_HD void Add(int lane, uint32_t line, const Witness& witness, LineBytes& bytes,
                      ValueHash* values) {
    constexpr uint32_t kHalf = kLineBytes / 2;
    type_[lane] = BitCast<uint16_t>(witness.type);
    for (LaneMask rest = witness.lanes; rest != 0; rest = WithoutFirstLane(rest)) {
      const auto offset = static_cast<uint32_t>(witness.OffsetOf(FirstLane(rest)));
      AtomicWord& half = offset < kHalf ? bytes.low : bytes.high;
      const bool is_repeat = (half >> offset % kHalf & 1) != 0;
      half |= AtomicWord{witness.BytesOf(FirstLane(rest))}
              << offset % kHalf / kGranuleBytes * kGranuleBytes;
      if (!witness.type.has_value()) continue;
      const uint32_t value = witness.listed_values != 0
                                 ? pool_.At<ValueHash>(witness.values)[FirstLane(rest)]
                                 : witness.data;
      // The values are all one just if the least of them has every bit that any has.
      if (value < least_value_[lane]) least_value_[lane] = value;
      value_bits_[lane] |= value;
      if (is_repeat) {
        overwrites_[lane] |= values[offset] != value;
        continue;
      }
      values[offset] = static_cast<ValueHash>(value);
      digest_[lane] += static_cast<uint32_t>(HashBits((line * kLineBytes + offset) << 16 | value));
    }
  }

  WARPSAN_HD LineBytes BytesOfLine(uint32_t group, int lane) const {
    PerLane<AtomicWord> low;
    PerLane<AtomicWord> high;
    ForLanes(kAllLanes, [&](int own) {
      low[own] = bytes_[group][own].low;
      high[own] = bytes_[group][own].high;
    });
    return {ValueOfLane(low, lane), ValueOfLane(high, lane)};
  }

  WARPSAN_HD void Append(PageUse& use) const {
    LineBytes first = {};
    LaneMask others = 0;
    for (uint32_t group = 0; group < kLineGroups; ++group) {
      const LaneMask lines = use.lines[group];
      if (use.masks == 0 && lines != 0) first = BytesOfLine(group, FirstLane(lines));
      use.masks += CountLanes(lines);
      others |= LanesWhere(lines, [&](int lane) { return !(bytes_[group][lane] == first); });
    }
    if (others == 0) use.masks = 1;
    const AtomicWord start = OnceForAll([&] { return list_.Add(use); });
    if (start == 0) return;
    LineBytes* masks = list_.units + start;
    Once([&] { *masks = first; });
    for (uint32_t group = 0; group < kLineGroups && others != 0; ++group) {
      const LaneMask lines = use.lines[group];
      ForLanes(lines, [&](int lane) {
        masks[CountLanes(lines & LanesBelow(lane))] = bytes_[group][lane];
      });
      masks += CountLanes(lines);
    }
  }

  const Pool& pool_;
  const FootprintList& list_;
  uint64_t page_;
  Node lines_;

  PerLane<LineBytes> bytes_[kLineGroups];
  PerLane<uint32_t> next_site_;
  PerLane<uint16_t> type_;  // The site's.
  PerLane<uint32_t> least_value_;
  PerLane<uint32_t> value_bits_;
  PerLane<uint32_t> digest_;
  PerLane<bool> overwrites_;
  PerLane<bool> has_other_use_;
};

// Does nothing unless the chunk holds lines of a finished launch whose footprint is wanted.
// Collective.
WARPSAN_HD void ReadFootprint(const Pool& pool, const LaunchTable& launches,
                              const FootprintList& list, uint32_t chunk) {
  if (pool.pages[chunk] == 0 || (pool.pages[chunk] & ReadMarks::kPageMark) != 0) return;
  const LaunchState& launch = *launches.Find(pool.owners[chunk].tag());
  if (!launch.in_batch.wants_footprint || !launch.has_finished()) return;
  FootprintReader(pool, list, pool.pages[chunk] - 1, FirstNodeOf(chunk)).Run(launch.tag);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_FOOTPRINT_H_
