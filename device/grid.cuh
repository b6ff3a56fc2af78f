// The shape of the kernels that have a thread or a warp for each item.

#ifndef WARPSAN_DEVICE_GRID_CUH_
#define WARPSAN_DEVICE_GRID_CUH_

#include <cstdint>

namespace warpsan {

inline constexpr uint32_t kThreads = 256;

constexpr uint32_t BlocksFor(uint32_t items, uint32_t each) { return (items + each - 1) / each; }

__device__ inline uint32_t GridIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_GRID_CUH_
