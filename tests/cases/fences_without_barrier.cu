// Every thread fences after its write, but thread 0 signals without waiting for the others. The
// fixed form is the classic one: all fence, all meet, one signals.
// expect: error early-signal global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::fences_without_barrier {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    __threadfence();
    if constexpr (kFixed) __syncthreads();
    if (threadIdx.x == 0) Signal(flag);
  } else {
    if (threadIdx.x == 0) WaitFor(flag);
    __syncthreads();
    __threadfence();
    out[t] = data[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::fences_without_barrier
