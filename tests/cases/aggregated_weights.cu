// Each thread counts its own weight as done, for which the compiler has one lane add the warp's
// sum. The thread that completes the total reads what all wrote, though none has a fence.
// expect: error missing-release global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::aggregated_weights {

constexpr int kBlocks = 2;
constexpr int kThreads = 32;
constexpr int kTotalWeight = kBlocks * kThreads * (kThreads + 1) / 2;

template <bool kFixed>
__global__ void Sum(int* values, int* done, int* total) {
  const int weight = threadIdx.x + 1;
  values[blockIdx.x * kThreads + threadIdx.x] = weight;  // [A]
  if constexpr (kFixed) __threadfence();
  if (atomicAdd(done, weight) + weight != kTotalWeight) return;
  __threadfence();
  int sum = 0;
  for (int i = 0; i < kBlocks * kThreads; ++i) {
    sum += values[i];  // [B]
  }
  *total = sum;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> values(kBlocks * kThreads);
  const DeviceArray<int> done(1);
  const DeviceArray<int> total(1);
  Sum<kFixed><<<kBlocks, kThreads>>>(values.get(), done.get(), total.get());
  return total.HoldsOnly(kTotalWeight);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::aggregated_weights
