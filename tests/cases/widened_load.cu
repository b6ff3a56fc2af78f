// One warp reads three words of four, which the optimizer turns into one 16-byte load. Another warp
// writes the third word. In the fix it writes the fourth, which is loaded but never used.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::widened_load {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void SumThree(const int* in, int* out) {
  __shared__ __align__(16) int rows[32][4];
  const int t = threadIdx.x;
  if (t < 32) {
    for (int k = 0; k < 4; ++k) rows[t][k] = in[4 * t + k];
  }
  __syncthreads();
  if (t < 32) {
    out[t] = rows[t][0] + rows[t][1] + rows[t][2];  // [A]
  } else {
    rows[t - 32][kFixed ? 3 : 2] = -t;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(4 * 32);
  const DeviceArray<int> out(32);
  SumThree<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return 12 * i + 3; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::widened_load
