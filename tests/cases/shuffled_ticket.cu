// Lane 0 counts its warp as done, and a shuffle tells the others that theirs was the last. They
// then have to acquire as well.
// expect: warning missing-acquire global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::shuffled_ticket {

constexpr int kBlocks = 4;
constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Sum(int* partial, int* done, int* totals) {
  const int t = threadIdx.x;
  partial[blockIdx.x * kThreads + t] = blockIdx.x + 1;  // [A]
  __syncwarp();
  int ticket = 0;
  if (t == 0) {
    asm volatile("atom.release.gpu.add.s32 %0, [%1], 1;" : "=r"(ticket) : "l"(done) : "memory");
  }
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(ticket));
  if (ticket != kBlocks - 1) return;
  if constexpr (kFixed) __threadfence();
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

}  // namespace cases::shuffled_ticket
