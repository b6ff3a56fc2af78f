// A consumer waits for the first phase and reads what the producer wrote for the second. The
// producer has arrived for both, but nothing tells the consumer so.
// expect: error missing-barrier shared A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/linger.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::mbarrier_earlier_phase {

template <bool kFixed>
__global__ void HandOver(int* out) {
  __shared__ int data[32];
  __shared__ Mbarrier ready;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x == 0) ready.Init(33);
  __syncthreads();
  if (threadIdx.x < 32) {
    ready.Arrive();
    ready.Wait(0);
    data[lane] = lane + 1;  // [A]
    __syncwarp();
    ready.Arrive();
    return;
  }
  if (lane == 0) ready.Arrive();
  Linger();
  ready.Wait(0);
  if constexpr (kFixed) {
    __syncwarp();
    if (lane == 0) ready.Arrive();
    ready.Wait(1);
  }
  out[lane] = data[lane];  // [B]
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(HandOver<kFixed>, 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_earlier_phase
