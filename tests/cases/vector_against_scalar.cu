// One warp stores float4s while another reads the last float of the last one. The fix reads the
// float after it.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::vector_against_scalar {

constexpr int kFloats = 32 * 4;

template <bool kFixed>
__global__ void Fill(float* values, float* out) {
  const int t = threadIdx.x;
  if (t < 32) {
    reinterpret_cast<float4*>(values)[t] = float4{1, 2, 3, 4};  // [A]
  } else if (t == 32) {
    *out = values[kFixed ? kFloats : kFloats - 1];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto values = Iota<float>(kFloats + 1);
  const DeviceArray<float> out(1);
  Fill<kFixed><<<1, 64>>>(values.get(), out.get());
  return out.HoldsOnly(kFloats);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::vector_against_scalar
