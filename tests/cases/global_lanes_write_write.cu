// A warp fills an array with a default, then other lanes overwrite half of it. Only lock step would
// make the second store the later one.
// expect: warning missing-warp-sync global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::global_lanes_write_write {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Spread(const int* in, int* out) {
  const int t = threadIdx.x;
  out[t] = -1;  // [A]
  if (kFixed) __syncwarp();
  if (t < kThreads / 2) {
    out[2 * t + 1] = in[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  Spread<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i % 2 == 1 ? i / 2 : -1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::global_lanes_write_write
