// A warpgroup waits for all its products but the last, and then clears the operands of both.
// expect: error missing-wait shared A B
// build: optimized
// needs: sm_90a

#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/wgmma.cuh"

namespace cases::wgmma_wait_count {

template <bool kFixed>
__global__ void Multiply(float* out) {
  __shared__ __align__(128) unsigned a[kWordsOfA];
  __shared__ __align__(128) unsigned b[2][kWordsOfB];
  const int t = threadIdx.x;
  float4 sums = {};
  Fill(a, kWordsOfA, kOnes);
  Fill(b[0], kWordsOfB, kOnes);
  Fill(b[1], kWordsOfB, kTwos);
  ProxyFence();
  __syncthreads();
  MULTIPLY_ASYNC(sums, Dense(a), Dense(b[0]));
  MULTIPLY_ASYNC(sums, Dense(a), Dense(b[1]));  // [A]
  WaitForAllButLastProduct();
  __syncthreads();
  if (t < kWordsOfB) b[0][t] = 0;
  if constexpr (kFixed) WaitForProducts(sums);
  __syncthreads();
  if (t < kWordsOfB) {
    b[1][t] = 0;  // [B]
  }
  if constexpr (!kFixed) WaitForProducts(sums);
  out[t] = Mean(sums);
}

template <bool kFixed>
bool Run() {
  return Multiplies(Multiply<kFixed>, 1, kDepth * (1 + 2));
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::wgmma_wait_count
