// The writer and the reader share no barrier, and the warp between them tells the reader before it
// has heard from the writer.
// expect: error missing-barrier shared A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::arrive_chain {

using Written = NamedBarrier<1, 2>;
using Relayed = NamedBarrier<2, 2>;

template <bool kFixed>
__global__ void Pass(int* out) {
  __shared__ int mailbox[32];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) {
    mailbox[lane] = lane + 1;  // [A]
    Written::Arrive();
  } else if (threadIdx.x < 64) {
    if constexpr (!kFixed) Relayed::Arrive();
    Written::Sync();
    if constexpr (kFixed) Relayed::Arrive();
  } else {
    Relayed::Sync();
    out[lane] = mailbox[lane];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(Pass<kFixed>, 3);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::arrive_chain
