// Lane 0 fences and signals for its warp, as if the other lanes' writes came before its own.
// expect: warning missing-warp-sync global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::lane_signals_for_warp {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    if constexpr (kFixed) __syncwarp();
    if (threadIdx.x == 0) {
      __threadfence();
      Signal(flag);
    }
  } else {
    WaitFor(flag);
    __threadfence();
    out[t] = data[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::lane_signals_for_warp
