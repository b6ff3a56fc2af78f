// Neighbouring lanes swap values and rely on lock step. Nothing crosses between the two warps.
// expect: warning missing-warp-sync shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::syncwarp_full {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void SwapPairs(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = in[t];  // [A]
  if (kFixed) __syncwarp();
  out[t] = tile[t ^ 1];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  SwapPairs<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i ^ 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::syncwarp_full
