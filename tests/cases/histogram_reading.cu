// The first warp copies the bins out while the second may still be counting.
// expect: warning plain-vs-atomic shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::histogram_reading {

constexpr int kThreads = 64;
constexpr int kBins = 8;

template <bool kFixed>
__global__ void Count(const int* in, int* out) {
  __shared__ int bins[kBins];
  const int t = threadIdx.x;
  if (t < kBins) bins[t] = 0;
  __syncthreads();
  atomicAdd(&bins[in[t] % kBins], 1);  // [A]
  if (kFixed) __syncthreads();
  if (t < kBins) {
    out[t] = bins[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kBins);
  Count<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.HoldsOnly(kThreads / kBins);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::histogram_reading
