// A volatile flag tells another block that plain data is ready, with no fence before it.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::volatile_flag {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  volatile int* const ready = flag;
  if (blockIdx.x == 0) {
    *data = 1;  // [A]
    if constexpr (kFixed) __threadfence();
    *ready = 1;
  } else {
    for (Backoff backoff; *ready == 0;) backoff.Pause();
    __threadfence();
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::volatile_flag
