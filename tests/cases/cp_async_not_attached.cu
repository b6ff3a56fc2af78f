// The producers arrive on an mbarrier without attaching their copies to it.
// expect: error missing-wait shared A B
// needs: sm_90

#include "tests/cases/async.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::cp_async_not_attached {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ int tile[32];
  __shared__ Mbarrier full;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) full.Init(32);
  __syncthreads();
  if (threadIdx.x < 32) {
    COPY_ASYNC(&tile[lane], &in[lane]);  // [A]
    if constexpr (kFixed) full.AttachCopies();
    full.Arrive();
    CommitCopies();
    WaitForCopies();
  } else {
    full.Wait();
    out[lane] = tile[lane];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 64, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_not_attached
