// Bins in global memory are counted up with a plain increment.
// expect: error unsynchronized-blocks global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::histogram_increment {

constexpr int kBlocks = 2;
constexpr int kThreads = 64;
constexpr int kBins = 8;

template <bool kFixed>
__global__ void Count(const int* in, int* bins) {
  const int bin = in[blockIdx.x * kThreads + threadIdx.x] % kBins;
  if (kFixed) {
    atomicAdd(&bins[bin], 1);
  } else {
    ++bins[bin];  // [A]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kBlocks * kThreads);
  const DeviceArray<int> bins(kBins);
  Count<kFixed><<<kBlocks, kThreads>>>(in.get(), bins.get());
  return bins.HoldsOnly(kBlocks * kThreads / kBins);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::histogram_increment
