// One warp writes an int while another reads its upper half as a short. The fix reads the short
// that follows the int.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::short_inside_int {

constexpr int kThreads = 64;

union Packed {
  int words[2];
  short halves[4];
};

__global__ void ReadHalf(const int* in, int half, int* out) {
  __shared__ Packed packed;
  const int t = threadIdx.x;
  if (t < 2) packed.words[t] = in[t];
  __syncthreads();
  if (t == 0) {
    packed.words[0] = -1;  // [A]
  }
  if (t == 32) {
    *out = packed.halves[half];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(2);
  const DeviceArray<int> out(1);
  ReadHalf<<<1, kThreads>>>(in.get(), kFixed ? 2 : 1, out.get());
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::short_inside_int
