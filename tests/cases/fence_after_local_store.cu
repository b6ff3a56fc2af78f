// Just before the releasing fence comes a volatile store through a generic pointer. That leads into
// local memory, so the store leaves no record.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::fence_after_local_store {

template <bool kFixed>
__global__ void Pass(int* data, int* flags, int* out) {
  int scratch[2];
  volatile int* const note = blockDim.x > 1 ? flags + 1 : scratch;
  if (blockIdx.x == 0) {
    *data = 1;  // [A]
    *note = 1;
    if constexpr (kFixed) __threadfence();
    atomicExch(flags, 1);
  } else {
    WaitFor(flags);
    __threadfence();
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::fence_after_local_store
