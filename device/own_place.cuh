// Where and when a patch runs, and its reads of the program's memory.

#ifndef WARPSAN_DEVICE_OWN_PLACE_CUH_
#define WARPSAN_DEVICE_OWN_PLACE_CUH_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/trace/cluster_shape.h"

namespace warpsan {

__device__ __forceinline__ uint32_t LinearThread() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ __forceinline__ uint32_t LinearBlock() {
  return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

__device__ __forceinline__ uint32_t WarpsOfBlock() {
  return (blockDim.x * blockDim.y * blockDim.z + kLanes - 1) / kLanes;
}

__device__ __forceinline__ uint64_t GridId() {
  uint64_t id;
  asm("mov.u64 %0, %%gridid;" : "=l"(id));
  return id;
}

// Tells apart the warps that run at one time. It may change when the GPU has switched contexts.
__device__ __forceinline__ uint32_t ResidentWarp() {
  constexpr uint32_t kWarpsOfProcessor = 64;
  uint32_t processor;
  uint32_t warp;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(processor));
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(warp));
  return processor * kWarpsOfProcessor + warp;
}

__device__ __forceinline__ uint64_t Nanoseconds() {
  uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// The address of that offset in this block's shared memory.
__device__ __forceinline__ uint64_t OwnSharedAddress(uint64_t offset) {
  uint32_t rank = 0;
#if __CUDA_ARCH__ >= 900
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
#endif
  return SharedAddress(rank, OffsetOfAddress(offset));
}

// `bytes` is 1, 2, 4 or 8.
__device__ __forceinline__ uint64_t LoadUncached(const void* place, uint32_t bytes) {
  if (bytes == 1) return *static_cast<const volatile uint8_t*>(place);
  if (bytes == 2) return *static_cast<const volatile uint16_t*>(place);
  return bytes == 4 ? *static_cast<const volatile uint32_t*>(place)
                    : *static_cast<const volatile uint64_t*>(place);
}

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_OWN_PLACE_CUH_
