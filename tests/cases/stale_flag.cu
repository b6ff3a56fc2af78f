// The second launch finds its flag still set by the first. The fix gives each launch a value of its
// own.
// expect: error stale-signal global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/linger.cuh"
#include "tests/cases/signals.cuh"

namespace cases::stale_flag {

constexpr int kThreads = 32;

// The reader lags, so its wait comes after the signal that changes nothing.
__global__ void Pass(int* data, int* flag, int value, int round, int* out) {
  if (blockIdx.x == 0) {
    data[threadIdx.x] = round;  // [A]
    __syncthreads();
    __threadfence();
    if (threadIdx.x == 0) Signal(flag, value);
    return;
  }
  Linger();
  WaitFor(flag, value);
  __threadfence();
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> flag(1);
  const DeviceArray<int> out(kThreads);
  for (int round = 1; round <= 2; ++round)
    Pass<<<2, kThreads>>>(data.get(), flag.get(), kFixed ? round : 1, round, out.get());
  return out.HoldsOnly(2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stale_flag
