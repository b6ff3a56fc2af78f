// One thread polls a volatile flag for its block, in a loop that holds barriers, and the block then
// reads the data. The writer has no fence before the flag.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::flag_polled_by_block {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  __shared__ int seen;
  volatile int* const ready = flag;
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    __syncthreads();
    if constexpr (kFixed) __threadfence();
    if (t == 0) *ready = 1;
    return;
  }
  for (Backoff backoff;; backoff.Pause()) {
    if (t == 0) seen = *ready;
    __syncthreads();
    if (seen != 0) break;
    __syncthreads();
  }
  if constexpr (kFixed) __threadfence();
  out[t] = data[t];  // [B]
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::flag_polled_by_block
