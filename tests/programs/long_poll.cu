// All threads but one poll without a pause, while that one takes its time over a value.
// expect: error missing-release global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::long_poll {

constexpr int kThreads = 256;
constexpr int kMostTurns = 1 << 24;

template <bool kFixed>
__global__ void Await(int* data, int* flag, int* out) {
  if (blockIdx.x == 0) {
    if (threadIdx.x != 0) return;
    for (int nap = 0; nap < 200; ++nap) __nanosleep(1'000'000);
    *data = 1;  // [A]
    if constexpr (kFixed) __threadfence();
    atomicExch(flag, 1);
    return;
  }
  for (int turn = 0; *static_cast<volatile int*>(flag) == 0; ++turn) {
    if (turn == kMostTurns) __trap();
  }
  __threadfence();
  out[threadIdx.x] = *data;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(1);
  const DeviceArray<int> flag(1);
  const DeviceArray<int> out(kThreads);
  Await<kFixed><<<2, kThreads>>>(data.get(), flag.get(), out.get());
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::long_poll
