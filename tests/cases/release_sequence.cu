// The reader sees the flag only after a third block has incremented it with no fence. That carries
// the writer's release on, but the racy form has none to carry.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::release_sequence {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  if (blockIdx.x == 0) {
    *data = 1;  // [A]
    if constexpr (kFixed) __threadfence();
    Signal(flag, 1);
  } else if (blockIdx.x == 1) {
    WaitFor(flag, 1);
    atomicAdd(flag, 1);
  } else {
    WaitFor(flag, 2);
    __threadfence();
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 3, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::release_sequence
