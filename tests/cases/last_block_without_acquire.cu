// Every block fences before it counts itself as done, but the last one reads the partial sums with
// no fence after the count, so its cache may hold older values.
// expect: warning missing-acquire global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::last_block_without_acquire {

constexpr int kBlocks = 4;
constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Sum(int* partial, int* done, int* totals) {
  const int t = threadIdx.x;
  partial[blockIdx.x * kThreads + t] = blockIdx.x + 1;  // [A]
  constexpr Fences kFences = kFixed ? Fences::kBoth : Fences::kRelease;
  if (!IsLastBlock<kFences>(done, kBlocks)) return;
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

}  // namespace cases::last_block_without_acquire
