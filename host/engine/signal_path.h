// A path of signals from one access to another, and what it lacks to order them.
//
// A hop is a signal and an observation of it. Between blocks it needs a releasing fence before it
// and an acquire after it, and device scope in all four. Within a block it needs only the release,
// at any scope, and a named barrier needs nothing. Barriers and __syncwarp may join the parts.

#ifndef WARPSAN_HOST_ENGINE_SIGNAL_PATH_H_
#define WARPSAN_HOST_ENGINE_SIGNAL_PATH_H_

#include <bit>
#include <cstdint>

#include "shadow/sync_log.h"

namespace warpsan {

// A set of the bits below. Of two sets, the greater number is the worse.
using Flaws = uint8_t;

namespace flaw {
// A hop goes from a word that the launch never reads to one that it never writes. The host or
// another kernel may have passed the signal on.
inline constexpr Flaws kThroughOutside = 1 << 0;
inline constexpr Flaws kNoAcquire = 1 << 1;
inline constexpr Flaws kLockStep = 1 << 2;
inline constexpr Flaws kNarrowScope = 1 << 3;
inline constexpr Flaws kNoRelease = 1 << 4;
// No barrier lies between the last hop's observer and the later access.
inline constexpr Flaws kUnsharedAcquire = 1 << 5;
// No barrier lies between the earlier access and the first hop's signal.
inline constexpr Flaws kEarlySignal = 1 << 6;
inline constexpr Flaws kAll = (1 << 7) - 1;
}  // namespace flaw

struct Hop {
  const SyncEvent* signal = nullptr;
  const SyncEvent* observation = nullptr;
};

struct SignalPath {
  Flaws worst() const { return std::bit_floor(flaws); }

  // So much is missing that nothing suggests the author meant these signals to order anything.
  bool is_far_fetched() const {
    using namespace flaw;  // NOLINT(google-build-using-namespace)
    return ((flaws & kThroughOutside) != 0 && flaws != kThroughOutside) ||
           ((flaws & kNoRelease) != 0 && flaws >= kUnsharedAcquire);
  }

  void Add(Flaws one, Hop at) {
    if (one > flaws) weakest = at;
    flaws |= one;
  }

  Flaws flaws = 0;
  Hop weakest;  // At or next to the worst flaw. Its parts are null if no hop is.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_SIGNAL_PATH_H_
