// A scan in place needs two barriers a step: one after the reads, one after the writes.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::scan {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void PrefixSum(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  int sum = in[t];
  tile[t] = sum;
  __syncthreads();
  for (int offset = 1; offset < kThreads; offset *= 2) {
    if (t >= offset) {
      sum += tile[t - offset];  // [A]
    }
    if (kFixed) __syncthreads();
    tile[t] = sum;  // [B]
    __syncthreads();
  }
  out[t] = tile[t];
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  PrefixSum<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i * (i + 1) / 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::scan
