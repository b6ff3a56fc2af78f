// A coarse summary of a batch's writes.

#ifndef WARPSAN_SHADOW_WITNESS_WRITTEN_REGIONS_H_
#define WARPSAN_SHADOW_WITNESS_WRITTEN_REGIONS_H_

#include <cstdint>

#include "shadow/simt/bit_set.h"

namespace warpsan {

// Which megabytes of global memory the batch may write, as far as the sieve has seen. Most reads
// are far from any write, and this stays in the cache. It starts zeroed.
class alignas(16) WrittenRegions {
 public:
  WARPSAN_HD void Add(uint64_t line) { regions_.Add(RegionOf(line)); }
  WARPSAN_HD bool Has(uint64_t line) const { return regions_.Has(RegionOf(line)); }

 private:
  static constexpr uint32_t kRegions = 1 << 15;
  static constexpr uint32_t kLinesPerRegion = 1 << 13;

  WARPSAN_HD static uint32_t RegionOf(uint64_t line) { return line / kLinesPerRegion % kRegions; }

  BitSet<kRegions> regions_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_WRITTEN_REGIONS_H_
