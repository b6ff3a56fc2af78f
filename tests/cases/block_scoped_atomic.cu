// Several blocks add to one total with atomics that are atomic only within a block.
// expect: error scope-too-narrow global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::block_scoped_atomic {

constexpr int kBlocks = 4;
constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Add(int* totals) {
  if constexpr (kFixed) {
    atomicAdd(&totals[threadIdx.x], blockIdx.x + 1);
  } else {
    atomicAdd_block(&totals[threadIdx.x], blockIdx.x + 1);  // [A]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> totals(kThreads);
  Add<kFixed><<<kBlocks, kThreads>>>(totals.get());
  return totals.HoldsOnly(kBlocks * (kBlocks + 1) / 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::block_scoped_atomic
