// A loop publishes its elements one by one, but has its fence after each flag. Under -G the
// pointers are generic.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::fence_after_flag_in_loop {

template <bool kFixed>
__global__ void Pass(int* data, int* flags, int* out) {
  if (blockIdx.x == 0) {
#pragma unroll 1
    for (unsigned i = 0; i < blockDim.x; ++i) {
      data[i] = 1;  // [A]
      if constexpr (kFixed) __threadfence();
      Signal(flags + i);
      if constexpr (!kFixed) __threadfence();
    }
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

}  // namespace cases::fence_after_flag_in_loop
