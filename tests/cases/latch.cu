// A block reads what the others wrote once a latch opens, but thread 0 of each writing block counts
// down without waiting for the other warp.
// expect: error early-signal global A B

#include <cuda/latch>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::latch {

constexpr int kWriters = 2;
constexpr int kThreads = 64;

// A latch opens once, so each form has its own.
template <bool kFixed>
__device__ cuda::latch<cuda::thread_scope_device> written(kWriters);

template <bool kFixed>
__global__ void Gather(int* partial, int* totals) {
  const int t = threadIdx.x;
  if (blockIdx.x < kWriters) {
    partial[blockIdx.x * kThreads + t] = blockIdx.x + 1;  // [A]
    if constexpr (kFixed) __syncthreads();
    if (threadIdx.x == 0) written<kFixed>.count_down();
    return;
  }
  if (threadIdx.x == 0) {
    for (Backoff backoff; !written<kFixed>.try_wait();) backoff.Pause();
  }
  __syncthreads();
  totals[t] = partial[t] + partial[kThreads + t];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> partial(kWriters * kThreads);
  const DeviceArray<int> totals(kThreads);
  Gather<kFixed><<<kWriters + 1, kThreads>>>(partial.get(), totals.get());
  return totals.HoldsOnly(1 + 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::latch
