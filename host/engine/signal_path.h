// A path of signals from one access to another, and what it lacks to order them.

#ifndef WARPSAN_HOST_ENGINE_SIGNAL_PATH_H_
#define WARPSAN_HOST_ENGINE_SIGNAL_PATH_H_

#include <cstdint>

#include "shadow/order/signals/sync_log.h"
#include "shadow/rule/flaws.h"

namespace warpsan {

struct Hop {
  const SyncEvent* signal = nullptr;
  const SyncEvent* observation = nullptr;
};

struct SignalPath {
  // So much is missing that nothing suggests the author meant these signals to order anything.
  bool is_far_fetched() const {
    using namespace flaw;  // NOLINT(google-build-using-namespace)
    return ((flaws & kThroughOutside) != 0 && flaws >= kNoAcquire) ||
           ((flaws & (kNoRelease | kStaleSignal)) != 0 && flaws >= kUnsharedAcquire);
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
