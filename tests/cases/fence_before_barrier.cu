// Only thread 0 fences, and before the barrier, so its fence does not cover the others' writes.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::fence_before_barrier {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    if constexpr (!kFixed) {
      if (threadIdx.x == 0) __threadfence();
    }
    __syncthreads();
    if (threadIdx.x == 0) {
      if constexpr (kFixed) __threadfence();
      Signal(flag);
    }
  } else {
    WaitFor(flag);
    __threadfence();
    out[t] = data[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::fence_before_barrier
