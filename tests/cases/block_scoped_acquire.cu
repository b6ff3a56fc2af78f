// The writer releases to the whole system, but the readers' fence reaches only their own block.
// expect: warning missing-acquire global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::block_scoped_acquire {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence_system();
      Signal(flag);
    }
  } else {
    WaitFor(flag);
    if constexpr (kFixed) {
      __threadfence();
    } else {
      __threadfence_block();
    }
    out[t] = data[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::block_scoped_acquire
