// The threads below a bound that is known only at run time add a total, which another warp writes.
// The optimizer has every thread load it, so the report cannot be sure of the reading thread.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::selected_load {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void AddTotal(const int* in, int* out, int bound) {
  __shared__ int total;
  const int t = threadIdx.x;
  const int value = in[t];
  if (t == 37) total = value;  // [A]
  if constexpr (kFixed) __syncthreads();
  __syncwarp();
  out[t] = t < bound ? total : 7;  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  AddTotal<kFixed><<<1, kThreads>>>(in.get(), out.get(), 2);
  return out.Holds([](int i) { return i < 2 ? 37 : 7; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::selected_load
