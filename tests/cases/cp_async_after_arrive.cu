// cp.async.mbarrier.arrive.noinc covers the copy before it, and not the one after.
// expect: error missing-barrier shared A B
// needs: sm_90

#include "tests/cases/async.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::cp_async_after_arrive {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ int tile[64];
  __shared__ Mbarrier full;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) full.Init(32);
  __syncthreads();
  if (threadIdx.x < 32) {
    COPY_ASYNC(&tile[lane], &in[lane]);
    if constexpr (!kFixed) full.ArriveAfterCopies();
    COPY_ASYNC(&tile[lane + 32], &in[lane + 32]);  // [A]
    if constexpr (kFixed) full.ArriveAfterCopies();
    CommitCopies();
    WaitForCopies();
  } else {
    full.Wait();
    out[lane] = tile[lane];
    out[lane + 32] = tile[lane + 32];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 64, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_after_arrive
