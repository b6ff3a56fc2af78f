// A whole warp stores to one word in one instruction, and counts on the last lane to win.
// expect: error conflicting-lanes global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::global_conflicting_lanes {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void KeepLast(const int* in, int* out) {
  const int t = threadIdx.x;
  if (!kFixed || t == kThreads - 1) {
    *out = in[t];  // [A]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(1);
  KeepLast<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.HoldsOnly(kThreads - 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::global_conflicting_lanes
