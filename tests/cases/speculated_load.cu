// Thread 0 adds a total that the optimizer has every thread load. In the fix a lane of its own warp
// wrote the total, so a __syncwarp is enough.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::speculated_load {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void AddTotal(const int* in, int* out) {
  __shared__ int total;
  const int t = threadIdx.x;
  int value = in[t];
  if (t == (kFixed ? 5 : 37)) total = value;  // [A]
  __syncwarp();
  if (t == 0) value += total;  // [B]
  out[t] = value;
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  AddTotal<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i == 0 ? 5 : i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::speculated_load
