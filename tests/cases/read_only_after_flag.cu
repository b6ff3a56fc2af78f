// A block waits for another's data as it should, and then loads it through the read-only cache.
// expect: error read-only-load global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::read_only_after_flag {

template <bool kFixed>
__global__ void Pass(int* data, int* flags, int* out) {
  if (blockIdx.x == 0) {
    data[threadIdx.x] = threadIdx.x + 1;  // [A]
    __syncthreads();
    __threadfence();
    if (threadIdx.x == 0) Signal(flags);
    return;
  }
  WaitFor(flags);
  __threadfence();
  if constexpr (kFixed) {
    out[threadIdx.x] = data[threadIdx.x];
  } else {
    out[threadIdx.x] = __ldg(data + threadIdx.x);  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::read_only_after_flag
