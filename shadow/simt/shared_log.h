// A ring that all workers append to, and that overwrites its oldest entries. The host reads it.

#ifndef WARPSAN_SHADOW_SIMT_SHARED_LOG_H_
#define WARPSAN_SHADOW_SIMT_SHARED_LOG_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"

namespace warpsan {

template <typename Entry>
struct SharedLog {
  // Appends make(lane) for each of `lanes`. Collective.
  template <typename Make>
  WARPSAN_HD void Append(LaneMask lanes, Make make) const {
    const auto count = static_cast<AtomicWord>(CountLanes(lanes));
    const AtomicWord first = OnceForAll([&] { return AtomicAdd(length, count); });
    ForLanes(lanes, [&](int lane) {
      entries[(first + CountLanes(lanes & LanesBelow(lane))) & (capacity - 1)] = make(lane);
    });
  }

  // Run by one lane.
  WARPSAN_HD void AppendAlone(const Entry& entry) const {
    entries[AtomicAdd(length, AtomicWord{1}) & (capacity - 1)] = entry;
  }

  Entry* entries;
  AtomicWord* length;  // Of all that were ever appended.
  uint32_t capacity;   // A power of two.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_SHARED_LOG_H_
