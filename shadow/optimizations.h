// The mechanisms that only save time or memory. With all of them off, the analysis runs in its
// reference mode.

#ifndef WARPSAN_SHADOW_OPTIMIZATIONS_H_
#define WARPSAN_SHADOW_OPTIMIZATIONS_H_

#include <cstdint>

#include "shadow/portable.h"

namespace warpsan {

enum class Optimization : uint8_t {
  kSharedSieve,
  kGlobalSieve,
  kGroupSieve,
  kOperandSieve,
  kOperandMemo,
  kMuting,
  kThinning,
  kDeferral,
  kHoldBack,
  kEarlyDrain,
  kPacking,
  kScatteredLoads,
  kPlanting,
  kEndedBlocks,
  kReleaseCache,
  kIdleRecords,
  kBlockRetiring,
  kFootprintSkipping,
  kReadMarks,
};

// In the order of the enumerators.
inline constexpr const char* kOptimizationNames[] = {
    "shared-sieve", "global-sieve",    "group-sieve",        "operand-sieve", "operand-memo",
    "muting",       "thinning",        "deferral",           "hold-back",     "early-drain",
    "packing",      "scattered-loads", "planting",           "ended-blocks",  "release-cache",
    "idle-records", "block-retiring",  "footprint-skipping", "read-marks"};

// By default it has them all.
class Optimizations {
 public:
  static constexpr Optimizations None() {
    Optimizations none;
    none.disabled_ = ~0U;
    return none;
  }

  constexpr void Disable(Optimization one) { disabled_ |= BitOf(one); }
  WARPSAN_HD constexpr bool Has(Optimization one) const { return (disabled_ & BitOf(one)) == 0; }

 private:
  WARPSAN_HD static constexpr uint32_t BitOf(Optimization one) {
    return 1U << static_cast<uint32_t>(one);
  }

  uint32_t disabled_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_OPTIMIZATIONS_H_
