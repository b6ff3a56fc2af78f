// Reads the BeaconFrame that a detour has left on the thread's stack.

#ifndef WARPSAN_DEVICE_BEACON_OPERANDS_CUH_
#define WARPSAN_DEVICE_BEACON_OPERANDS_CUH_

#include <cstddef>
#include <cstdint>

#include "device/beacon_frame.h"

namespace warpsan {

class BeaconOperands {
 public:
  __device__ __forceinline__ explicit BeaconOperands(uint32_t frame) : frame_(frame) {}

  __device__ __forceinline__ uint32_t WordAt(uint32_t offset) const {
    uint32_t word;
    asm volatile("ld.local.u32 %0, [%1];" : "=r"(word) : "l"(uint64_t{frame_} + offset));
    return word;
  }
  __device__ __forceinline__ uint32_t At(uint32_t place) const {
    return WordAt(offsetof(BeaconFrame, operands) + place * sizeof(uint32_t));
  }
  __device__ __forceinline__ uint64_t Wide(uint32_t place) const {
    return uint64_t{At(place + 1)} << 32 | At(place);
  }

  // Of shared or constant memory.
  __device__ __forceinline__ uint32_t ShortAddress() const {
    return At(kLaneAddress) + At(kUniformAddress) + At(kAddressOffset);
  }
  __device__ __forceinline__ uint64_t WideAddress() const {
    return (uint64_t{At(kUpperAddress)} << 32 | At(kLaneAddress)) +
           static_cast<int32_t>(At(kAddressOffset));
  }

 private:
  uint32_t frame_;
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_BEACON_OPERANDS_CUH_
