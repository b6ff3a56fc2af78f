// What a path of signals may lack to order the accesses at its ends, and the kind of race that each
// lack makes.
//
// A hop is a signal and an observation of it. Between blocks it needs a releasing fence before it
// and an acquire after it, and device scope in all four. Within a block it needs only the release,
// at any scope, and a named barrier needs nothing. Barriers and __syncwarp may join the parts.

#ifndef WARPSAN_SHADOW_RULE_FLAWS_H_
#define WARPSAN_SHADOW_RULE_FLAWS_H_

#include <bit>
#include <cstdint>

#include "shadow/rule/kinds.h"

namespace warpsan {

// A set of the bits below. Of two sets, the greater number is the worse.
using Flaws = uint16_t;

namespace flaw {
// Nothing tells whether one of its fences has run.
inline constexpr Flaws kDoubtfulFence = 1 << 0;
// A hop goes from a word that the launch never reads to one that it never writes. The host or
// another kernel may have passed the signal on.
inline constexpr Flaws kThroughOutside = 1 << 1;
inline constexpr Flaws kNoAcquire = 1 << 2;
inline constexpr Flaws kLockStep = 1 << 3;
inline constexpr Flaws kNarrowScope = 1 << 4;
// A signal stores what its word holds already, so a wait can pass without it.
inline constexpr Flaws kStaleSignal = 1 << 5;
inline constexpr Flaws kNoRelease = 1 << 6;
// No barrier lies between the last hop's observer and the later access.
inline constexpr Flaws kUnsharedAcquire = 1 << 7;
// No barrier lies between the earlier access and the first hop's signal.
inline constexpr Flaws kEarlySignal = 1 << 8;
inline constexpr Flaws kAll = (1 << 9) - 1;

}  // namespace flaw

// The worst of them decides. The set is not empty.
inline HazardKind KindOfFlaws(Flaws flaws) {
  switch (std::bit_floor(flaws)) {
    case flaw::kDoubtfulFence:
    case flaw::kThroughOutside:
      return HazardKind::kUndecided;
    case flaw::kNoAcquire:
      return HazardKind::kMissingAcquire;
    case flaw::kLockStep:
      return HazardKind::kMissingWarpSync;
    case flaw::kNarrowScope:
      return HazardKind::kScopeTooNarrow;
    case flaw::kStaleSignal:
      return HazardKind::kStaleSignal;
    case flaw::kNoRelease:
      return HazardKind::kMissingRelease;
    case flaw::kUnsharedAcquire:
      return HazardKind::kUnsharedAcquire;
    default:
      return HazardKind::kEarlySignal;
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RULE_FLAWS_H_
