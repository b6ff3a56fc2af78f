// One warp tells another through a volatile flag in shared memory, with no fence before it.
// expect: error missing-release shared A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::shared_volatile_flag {

template <bool kFixed>
__global__ void Pass(int* out) {
  __shared__ int mailbox[32];
  __shared__ volatile int full;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) full = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    mailbox[lane] = lane + 1;  // [A]
    __syncwarp();
    if (threadIdx.x == 0) {
      if constexpr (kFixed) __threadfence_block();
      full = 1;
    }
  } else {
    for (Backoff backoff; full == 0;) backoff.Pause();
    __threadfence_block();
    out[lane] = mailbox[lane];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(Pass<kFixed>, 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::shared_volatile_flag
