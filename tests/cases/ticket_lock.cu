// Blocks take turns by ticket, and the fence before the next ticket is served has block scope.
// expect: error scope-too-narrow global A A

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::ticket_lock {

template <bool kFixed>
__global__ void Add(int* flags, int* totals) {
  int* const next_ticket = &flags[0];
  int* const now_serving = &flags[1];
  int ticket = 0;
  if (threadIdx.x == 0) {
    ticket = atomicAdd(next_ticket, 1);
    WaitFor(now_serving, ticket);
    __threadfence();
  }
  __syncthreads();
  totals[threadIdx.x] += blockIdx.x + 1;  // [A]
  __syncthreads();
  if (threadIdx.x == 0) {
    if constexpr (kFixed) {
      __threadfence();
    } else {
      __threadfence_block();
    }
    Signal(now_serving, ticket + 1);
  }
}

template <bool kFixed>
bool Run() {
  return Accumulates(Add<kFixed>, 4, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::ticket_lock
