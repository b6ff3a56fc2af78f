// Only the blocks below an argument fence before they count themselves. The first block is the last
// to be done.
// expect: error missing-release global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::fence_by_argument {

constexpr int kBlocks = 4;

__global__ void Total(int* partial, int* done, int fenced_blocks, int* out) {
  if (blockIdx.x != 0) {
    partial[blockIdx.x] = blockIdx.x;  // [A]
    if (blockIdx.x < fenced_blocks) __threadfence();
    atomicAdd(done, 1);
    return;
  }
  WaitFor(done, kBlocks - 1);
  __threadfence();
  for (int block = 1; block < kBlocks; ++block) *out += partial[block];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> partial(kBlocks);
  const DeviceArray<int> done(1);
  const DeviceArray<int> out(1);
  Total<<<kBlocks, 1>>>(partial.get(), done.get(), kFixed ? kBlocks : kBlocks - 1, out.get());
  return out.HoldsOnly(kBlocks * (kBlocks - 1) / 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::fence_by_argument
