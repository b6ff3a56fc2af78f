// Thread 0 holds a lock for its block, and gives it back with no fence.
// expect: error missing-release global A A

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::lock_without_release {

template <bool kFixed>
__global__ void Add(int* lock, int* totals) {
  if (threadIdx.x == 0) {
    Lock(lock);
    __threadfence();
  }
  __syncthreads();
  totals[threadIdx.x] += blockIdx.x + 1;  // [A]
  __syncthreads();
  if (threadIdx.x == 0) {
    if constexpr (kFixed) __threadfence();
    Unlock(lock);
  }
}

template <bool kFixed>
bool Run() {
  return Accumulates(Add<kFixed>, 4, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::lock_without_release
