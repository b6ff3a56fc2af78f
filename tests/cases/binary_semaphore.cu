// Thread 0 holds a semaphore for its block, and releases it while the other warp may still work.
// expect: error early-signal global A A

#include <cuda/semaphore>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::binary_semaphore {

constexpr int kBlocks = 3;
constexpr int kThreads = 64;

__device__ cuda::binary_semaphore<cuda::thread_scope_device> turn(1);

template <bool kFixed>
__global__ void Add(int* totals) {
  if (threadIdx.x == 0) {
    for (Backoff backoff; !turn.try_acquire();) backoff.Pause();
  }
  __syncthreads();
  totals[threadIdx.x] += blockIdx.x + 1;  // [A]
  if constexpr (kFixed) __syncthreads();
  if (threadIdx.x == 0) turn.release();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> totals(kThreads);
  Add<kFixed><<<kBlocks, kThreads>>>(totals.get());
  return totals.HoldsOnly(kBlocks * (kBlocks + 1) / 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::binary_semaphore
