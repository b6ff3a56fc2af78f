// The reader waits at a barrier of two warps, of which the writer is not one.
// expect: error missing-barrier shared A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::partial_barrier {

// Warp 2 writes, and the fix lets it in. Warp 3 stays out in both forms.
template <bool kFixed>
__global__ void Pass(int* out) {
  constexpr int kWarps = kFixed ? 3 : 2;
  __shared__ int mailbox[32];
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (warp == 2) {
    mailbox[lane] = lane + 1;  // [A]
  }
  if (warp < kWarps) NamedBarrier<1, kWarps>::Sync();
  if (warp == 0) {
    out[lane] = mailbox[lane];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOverInBlock(Pass<kFixed>, 4);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::partial_barrier
