// One lane arrives for 32 writers, with no warp sync before.
// expect: warning missing-warp-sync shared A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::mbarrier_lane_arrives {

template <bool kFixed>
__global__ void Pass(int* out) {
  __shared__ int mailbox[32];
  __shared__ Mbarrier full;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) full.Init(1);
  __syncthreads();
  if (threadIdx.x < 32) {
    mailbox[lane] = lane + 1;  // [A]
    if constexpr (kFixed) __syncwarp();
    if (lane == 0) full.Arrive();
  } else {
    full.Wait();
    out[lane] = mailbox[lane];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(Pass<kFixed>, 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_lane_arrives
