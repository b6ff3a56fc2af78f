// The mechanisms that only save time, memory or room in a table. None changes which races are
// found, so each can be switched off. With all of them off the analysis runs in its *reference
// mode*, which the tests compare with.

#ifndef WARPSAN_SHADOW_TRACE_OPTIMIZATIONS_H_
#define WARPSAN_SHADOW_TRACE_OPTIMIZATIONS_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

enum class Optimization : uint8_t {
  kSharedSieve,        // sieve/shared_sieve.h
  kGlobalSieve,        // sieve/global_sieve.h
  kGroupSieve,         // sieve/open_operations.h: both of those, where there is cp.async or wgmma.
  kMuting,             // sieve/epoch_muting.h
  kInsertion,          // sieve/witness_inserter.h
  kDeferral,           // sieve/deferral.h
  kBlockRetiring,      // RetireSegment in sieve/sieve.h
  kIdleSkipping,       // BlockAnalysis::ApplyIdle
  kPollSkipping,       // SignalTracker::IsSpinning, and device/poll_table.h
  kReleaseCache,       // order/signals/release_cache.h
  kShortWalks,         // AccessCheck::Walk
  kWordLists,          // WordLists in witness/witness.h
  kTileMemo,           // Tile::follows_threads_until
  kLineSkipping,       // SpanCheck::IsCovered
  kReadMarks,          // witness/read_marks.h
  kEarlyDrain,         // host/engine/long_launches.h
  kBeaconCache,        // host/collector/beacon_cache.h
  kFootprintSkipping,  // ProgramOrder::NeedsFootprint
};

// A set of them. By default it has all.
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

#endif  // WARPSAN_SHADOW_TRACE_OPTIMIZATIONS_H_
