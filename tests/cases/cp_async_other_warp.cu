// Each thread waits for its copy, but only a warp sync follows, and another warp reads it.
// expect: error missing-barrier shared A B
// needs: sm_80

#include "tests/cases/async.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cp_async_other_warp {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  COPY_ASYNC(&tile[t], &in[t]);  // [A]
  CommitCopies();
  WaitForCopies();
  if constexpr (kFixed) {
    __syncthreads();
  } else {
    __syncwarp();
  }
  out[t ^ 32] = tile[t ^ 32];  // [B]
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 64, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_other_warp
