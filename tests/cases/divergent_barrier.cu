// Odd and even lanes reach one barrier from two branches. That is one barrier, not two, so what the
// first group does after it is not ordered before what the second does.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::divergent_barrier {

template <bool kFixed>
__global__ void Exchange(int* out) {
  __shared__ int before[64];
  __shared__ int after[64];
  const int t = threadIdx.x;
  before[t] = t;
  if (t % 2 == 0) {
    __barrier_sync(0);
    after[t] = before[t ^ 33];  // [A]
  } else {
    out[t] = 0;
    __barrier_sync(0);
    out[t] = (kFixed ? before : after)[t ^ 33];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(64);
  Exchange<kFixed><<<1, 64>>>(out.get());
  return out.Holds([](int i) { return i % 2 == 0 ? 0 : i ^ 33; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::divergent_barrier
