// The writer's fence reaches only its own block, and the reader is in another.
// expect: error scope-too-narrow global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::block_scoped_fence {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  if (blockIdx.x == 0) {
    *data = 1;  // [A]
    if constexpr (kFixed) {
      __threadfence();
    } else {
      __threadfence_block();
    }
    Signal(flag);
  } else {
    WaitFor(flag);
    __threadfence();
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::block_scoped_fence
