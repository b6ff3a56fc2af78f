// A ring in host memory.

#ifndef WARPSAN_HOST_ENGINE_HOST_RING_H_
#define WARPSAN_HOST_ENGINE_HOST_RING_H_

#include <cstdint>
#include <vector>

#include "host/engine/warp_event.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/ring.h"

namespace warpsan {

class HostRing {
 public:
  explicit HostRing(uint32_t capacity);

  RingHeader& header() { return memory_.front(); }
  RingView view() { return {&header(), header().capacity}; }

  // Packs an event as a patch would. False if the ring is full.
  bool Append(const WarpEvent& event);

  // All that has been appended and not released.
  Batch Pending();
  void Release(RingPosition end) { header().tail = end; }

 private:
  std::vector<RingHeader> memory_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_HOST_RING_H_
