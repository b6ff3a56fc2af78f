// One lane hands a value to another of its warp through a volatile flag, with no fence before the
// flag. A __syncwarp cannot mend that, as the reader waits in another branch.
// expect: warning missing-warp-sync global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::lanes_hand_over {

template <bool kFixed>
__global__ void Pass(int* data, volatile int* ready, int* out) {
  if (threadIdx.x == 0) {
    *data = 1;  // [A]
    if constexpr (kFixed) __threadfence_block();
    *ready = 1;
  } else {
    for (Backoff backoff; *ready == 0;) backoff.Pause();
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(1);
  const DeviceArray<int> ready(1);
  const DeviceArray<int> out(1);
  Pass<kFixed><<<1, 2>>>(data.get(), ready.get(), out.get());
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::lanes_hand_over
