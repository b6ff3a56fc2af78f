// The wait comes after the barrier, so a thread knows only that its own copy is complete.
// expect: error missing-wait shared A B
// needs: sm_80

#include "tests/cases/async.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cp_async_wait_after_barrier {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  COPY_ASYNC(&tile[t], &in[t]);  // [A]
  CommitCopies();
  if constexpr (kFixed) WaitForCopies();
  __syncthreads();
  if constexpr (!kFixed) WaitForCopies();
  out[t ^ 32] = tile[t ^ 32];  // [B]
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 64, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_wait_after_barrier
