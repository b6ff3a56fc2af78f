// libcu++'s binary semaphores as locks: one of block scope among the warps of each block, and one
// of device scope among the blocks.

#include <cuda/semaphore>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/shared_object.cuh"

namespace cases::binary_semaphores {

constexpr int kBlocks = 128;
constexpr int kThreads = 256;

__device__ cuda::binary_semaphore<cuda::thread_scope_device> grid_turn(1);

__global__ void Count(int* total) {
  __shared__ int block_total;
  if (threadIdx.x == 0) block_total = 0;
  auto& block_turn = MakeSharedObject<cuda::binary_semaphore<cuda::thread_scope_block>>(1);
  if (threadIdx.x % 16 == 0) {
    block_turn.acquire();
    block_total += 16;
    block_turn.release();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    grid_turn.acquire();
    *total += block_total;
    grid_turn.release();
  }
}

bool Run() {
  const DeviceArray<int> total(1);
  Count<<<kBlocks, kThreads>>>(total.get());
  return total.HoldsOnly(kBlocks * kThreads);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::binary_semaphores
