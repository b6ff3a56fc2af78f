// A record in plain form, with nothing packed: what recordings hold and tests write.

#ifndef WARPSAN_HOST_ENGINE_WARP_EVENT_H_
#define WARPSAN_HOST_ENGINE_WARP_EVENT_H_

#include <array>
#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/trace/record.h"
#include "shadow/trace/ring.h"

namespace warpsan {

// Fields and lanes that do not apply are zero.
struct WarpEvent {
  friend bool operator==(const WarpEvent&, const WarpEvent&) = default;

  Operation operation = Operation::kLoad;
  uint32_t launch = 0;  // Its tag.
  uint32_t block = 0;
  uint32_t warp = 0;
  LaneMask lanes = 0;
  uint32_t pc = 0;  // As CompactPc gives it.
  uint64_t argument =
      0;  // As Operation describes it; or `data`, for an operation with an mbarrier.

  bool shared = false;
  uint32_t size = 0;
  std::array<uint64_t, kLanes> addresses{};
  std::array<ValueHash, kLanes> values{};
  Transfer transfer{};
  TensorMapWords map{};
  TensorOperands tensor{};
};

// The committed record `ticket` of a ring in host memory.
WarpEvent Unpack(const RingView& ring, uint32_t ticket);

}  // namespace warpsan

#endif  // WARPSAN_HOST_ENGINE_WARP_EVENT_H_
