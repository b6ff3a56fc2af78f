// Each lane waits for its own copy, and reads its neighbour's with no warp sync.
// expect: warning missing-warp-sync shared A B
// needs: sm_80

#include "tests/cases/async.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cp_async_other_lane {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  COPY_ASYNC(&tile[t], &in[t]);  // [A]
  CommitCopies();
  WaitForCopies();
  if constexpr (kFixed) __syncwarp();
  out[t ^ 1] = tile[t ^ 1];  // [B]
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_other_lane
