// A warp's vote stands where the block's __syncthreads_and belongs.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::syncthreads_and {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void SwapIfValid(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  const int value = in[t];
  tile[t] = value;  // [A]
  if (kFixed ? __syncthreads_and(value >= 0) : __all_sync(~0u, value >= 0)) {
    out[t] = tile[t ^ 32];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  SwapIfValid<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i ^ 32; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::syncthreads_and
