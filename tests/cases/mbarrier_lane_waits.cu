// One lane waits for 32 readers, with no warp sync after.
// expect: warning missing-warp-sync shared A B
// build: optimized
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/linger.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::mbarrier_lane_waits {

template <bool kFixed>
__global__ void Pass(int* out) {
  __shared__ int mailbox[32];
  __shared__ Mbarrier full;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) full.Init(32);
  __syncthreads();
  if (threadIdx.x < 32) {
    mailbox[lane] = lane + 1;  // [A]
    full.Arrive();
  } else {
    // If lane 0 had to sleep, the other lanes might go ahead of it.
    if constexpr (!kFixed) Linger();
    if (lane == 0) full.Wait();
    if constexpr (kFixed) __syncwarp();
    out[lane] = mailbox[lane];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(Pass<kFixed>, 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_lane_waits
