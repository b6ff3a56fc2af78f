// No barrier parts the levels of the tree. The line races with itself between lanes and between
// warps, and the wider relation names the report.
// expect: error missing-barrier shared A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::tree_reduction {

constexpr int kThreads = 128;

template <bool kFixed>
__global__ void Sum(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = in[t];
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    if (t < stride) {
      tile[t] += tile[t + stride];  // [A]
    }
    if (kFixed) __syncthreads();
  }
  if (t == 0) *out = tile[0];
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(1);
  Sum<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.HoldsOnly(kThreads * (kThreads - 1) / 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tree_reduction
