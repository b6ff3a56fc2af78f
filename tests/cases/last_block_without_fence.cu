// A last-block reduction that trusts the atomic counter alone to order the partial sums.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::last_block_without_fence {

constexpr int kBlocks = 8;

template <bool kFixed>
__global__ void Sum(int* partial, int* done, int* total) {
  partial[blockIdx.x] = blockIdx.x + 1;  // [A]
  if constexpr (kFixed) __threadfence();
  if (atomicAdd(done, 1) != kBlocks - 1) return;
  if constexpr (kFixed) __threadfence();
  int sum = 0;
  for (int block = 0; block < kBlocks; ++block) {
    sum += partial[block];  // [B]
  }
  *total = sum;
}

template <bool kFixed>
bool Run() {
  return Reduces(Sum<kFixed>, kBlocks, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::last_block_without_fence
