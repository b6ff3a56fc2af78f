// The last block but one takes itself for the last. The blocks end together, so the usual order
// hides that.
// expect: error unsynchronized-blocks global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::last_block_too_early {

constexpr int kBlocks = 8;
constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Sum(int* partial, int* done, int* totals) {
  const int t = threadIdx.x;
  partial[blockIdx.x * kThreads + t] = blockIdx.x + 1;  // [A]
  if (!IsLastBlock<Fences::kBoth>(done, kFixed ? kBlocks : kBlocks - 1)) return;
  int total = 0;
  for (int block = 0; block < kBlocks; ++block) {
    total += partial[block * kThreads + t];  // [B]
  }
  totals[t] = total;
}

template <bool kFixed>
bool Run() {
  return Reduces(Sum<kFixed>, kBlocks, kThreads);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::last_block_too_early
