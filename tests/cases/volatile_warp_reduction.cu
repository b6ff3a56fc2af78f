// A reduction in one warp uses volatile in place of synchronization, which needs lock step.
// expect: warning missing-warp-sync shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::volatile_warp_reduction {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Sum(const int* in, int* out) {
  __shared__ volatile int tile[kThreads];
  const int t = threadIdx.x;
  int sum = in[t];
  for (int offset = kThreads / 2; offset > 0; offset /= 2) {
    tile[t] = sum;  // [A]
    if (kFixed) __syncwarp();
    sum += tile[t ^ offset];  // [B]
    if (kFixed) __syncwarp();
  }
  if (t == 0) *out = sum;
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(1);
  Sum<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.HoldsOnly(kThreads * (kThreads - 1) / 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::volatile_warp_reduction
