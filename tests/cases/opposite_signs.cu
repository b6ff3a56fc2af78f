// Two blocks store numbers that differ only in their sign. The fix lets one block store.
// expect: error unsynchronized-blocks global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::opposite_signs {

template <bool kFixed>
__global__ void SetSign(float* sign) {
  if (kFixed && blockIdx.x != 0) return;
  *sign = blockIdx.x == 0 ? 1.0F : -1.0F;  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<float> sign(1);
  SetSign<kFixed><<<2, 1>>>(sign.get());
  return sign.HoldsOnly(1.0F);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::opposite_signs
