// Weights are added to shared bins with a plain +=. The fix compiles to a plain load that seeds a
// compare-and-swap loop, and that load is no race.
// expect: error missing-barrier shared A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::histogram_float {

constexpr int kThreads = 64;
constexpr int kBins = 16;

template <bool kFixed>
__global__ void Weigh(const float* weights, float* out) {
  __shared__ float bins[kBins];
  const int t = threadIdx.x;
  if (t < kBins) bins[t] = 0;
  __syncthreads();
  if (kFixed) {
    atomicAdd(&bins[t % kBins], weights[t]);
  } else {
    bins[t % kBins] += weights[t];  // [A]
  }
  __syncthreads();
  if (t < kBins) out[t] = bins[t];
}

template <bool kFixed>
bool Run() {
  const auto weights = Iota<float>(kThreads);
  const DeviceArray<float> out(kBins);
  Weigh<kFixed><<<1, kThreads>>>(weights.get(), out.get());
  return out.Holds([](int i) { return 4 * i + 6 * kBins; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::histogram_float
