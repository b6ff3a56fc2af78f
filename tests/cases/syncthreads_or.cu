// A warp's vote stands where the block's __syncthreads_or belongs, in global memory.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::syncthreads_or {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void HalveAndSwap(int* values, int* out) {
  const int t = threadIdx.x;
  const int half = values[t] / 2;
  values[t] = half;  // [A]
  if (kFixed ? __syncthreads_or(half > 0) : __any_sync(~0u, half > 0)) {
    out[t] = values[t ^ 32];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto values = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  HalveAndSwap<kFixed><<<1, kThreads>>>(values.get(), out.get());
  return out.Holds([](int i) { return (i ^ 32) / 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::syncthreads_or
