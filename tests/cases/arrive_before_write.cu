// The producer arrives at the barrier before it has written what the consumer waits for.
// expect: error missing-barrier shared A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::arrive_before_write {

using Full = NamedBarrier<1, 2>;

// A third warp stays out, so that the barrier is not one of the whole block.
template <bool kFixed>
__global__ void Pass(int* out) {
  __shared__ int mailbox[32];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) {
    if constexpr (!kFixed) Full::Arrive();
    mailbox[lane] = lane + 1;  // [A]
    if constexpr (kFixed) Full::Arrive();
  } else if (threadIdx.x < 64) {
    Full::Sync();
    out[lane] = mailbox[lane];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(Pass<kFixed>, 3);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::arrive_before_write
