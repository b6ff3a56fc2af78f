// Thread 0 counts its block as done while the other warp may still be writing its partial sums.
// expect: error early-signal global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::count_before_block_done {

constexpr int kBlocks = 4;
constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Sum(int* partial, int* done, int* totals) {
  __shared__ bool last;
  const int t = threadIdx.x;
  partial[blockIdx.x * kThreads + t] = blockIdx.x + 1;  // [A]
  if constexpr (kFixed) __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicAdd(done, 1) == kBlocks - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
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

}  // namespace cases::count_before_block_done
