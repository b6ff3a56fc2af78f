// The halves of a warp swap values from the two sides of a branch. In the fix they meet at two
// different __syncwarp calls. The arrays' types differ so that the compiler keeps both sides.
// expect: warning missing-warp-sync shared A D
// expect: warning missing-warp-sync shared B C

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::syncwarp_branches {

constexpr int kThreads = 32;
constexpr int kHalf = kThreads / 2;

template <bool kFixed>
__global__ void SwapHalves(const int* in, int* out) {
  __shared__ int from_low[kHalf];
  __shared__ short from_high[kHalf];
  const int t = threadIdx.x;
  if (t < kHalf) {
    from_low[t] = in[t];  // [A]
    if (kFixed) __syncwarp();
    out[t] = from_high[t];  // [B]
  } else {
    from_high[t - kHalf] = static_cast<short>(in[t]);  // [C]
    if (kFixed) __syncwarp();
    out[t] = from_low[t - kHalf];  // [D]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  SwapHalves<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i ^ kHalf; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::syncwarp_branches
