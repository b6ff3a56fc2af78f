// A wgmma reads the first two chunks of each swizzled row. Meanwhile the second chunk of each row
// is written; the fixed form writes the third, which lies among them.
// expect: error missing-wait shared A B
// build: optimized
// needs: sm_90a

#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/wgmma.cuh"

namespace cases::wgmma_swizzled {

constexpr int kRows = 64;
constexpr int kWordsInRow = 32;
constexpr int kWordsInChunk = 4;

template <bool kFixed>
__global__ void Multiply(float* out) {
  __shared__ __align__(1024) unsigned a[kRows * kWordsInRow];
  __shared__ __align__(128) unsigned b[kWordsOfB];
  constexpr int kChunk = kFixed ? 2 : 1;
  const int t = threadIdx.x;
  float4 sums = {};
  Fill(a, kRows * kWordsInRow, kOnes);
  Fill(b, kWordsOfB, kOnes);
  ProxyFence();
  __syncthreads();
  MULTIPLY_ASYNC(sums, Swizzled(a), Dense(b));  // [A]
  const int row = t / 2;
  a[row * kWordsInRow + (kChunk ^ (row % 8)) * kWordsInChunk + t % 2] = kTwos;  // [B]
  WaitForProducts(sums);
  out[t] = Mean(sums);
}

template <bool kFixed>
bool Run() {
  return Multiplies(Multiply<kFixed>, 1, kDepth);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::wgmma_swizzled
