// The producer refills its buffer without waiting to hear that the consumer has emptied it.
// expect: error missing-barrier shared A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::arrive_buffer_reuse {

// Two barriers, since a producer that runs ahead would complete a single one by itself.
using FirstFull = NamedBarrier<1, 2>;
using SecondFull = NamedBarrier<2, 2>;
using Empty = NamedBarrier<3, 2>;

template <bool kFixed>
__global__ void Pass(int* out) {
  __shared__ int mailbox[32];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) {
    mailbox[lane] = 2 * lane + 1;
    FirstFull::Arrive();
    if constexpr (kFixed) Empty::Sync();
    mailbox[lane] = -lane;  // [B]
    SecondFull::Arrive();
  } else if (threadIdx.x < 64) {
    FirstFull::Sync();
    const int first = mailbox[lane];  // [A]
    if constexpr (kFixed) Empty::Arrive();
    SecondFull::Sync();
    out[lane] = first + mailbox[lane];
  }
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(Pass<kFixed>, 3);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::arrive_buffer_reuse
