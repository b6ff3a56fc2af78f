// Two lanes store different values to one word in one instruction. No synchronization can help.
// expect: error conflicting-lanes shared A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::shared_conflicting_lanes {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void KeepEven(const int* in, int* out) {
  __shared__ int kept[kThreads / 2];
  const int t = threadIdx.x;
  if (!kFixed || t % 2 == 0) {
    kept[t / 2] = in[t];  // [A]
  }
  __syncthreads();
  out[t] = kept[t / 2];
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  KeepEven<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i / 2 * 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::shared_conflicting_lanes
