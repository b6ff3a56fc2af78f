// A warpgroup stores the next operand while wgmma may still be reading the last.
// expect: error missing-wait shared A B
// build: optimized
// needs: sm_90a

#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/wgmma.cuh"

namespace cases::wgmma_operand_overwritten {

template <bool kFixed>
__global__ void Multiply(float* out) {
  __shared__ __align__(128) unsigned a[kWordsOfA];
  __shared__ __align__(128) unsigned b[kWordsOfB];
  const int t = threadIdx.x;
  float4 sums = {};
  Fill(a, kWordsOfA, kOnes);
  Fill(b, kWordsOfB, kOnes);
  ProxyFence();
  __syncthreads();
  MULTIPLY_ASYNC(sums, Dense(a), Dense(b));  // [A]
  if constexpr (kFixed) WaitForProducts(sums);
  __syncthreads();
  if (t < kWordsOfB) {
    b[t] = kTwos;  // [B]
  }
  ProxyFence();
  __syncthreads();
  MULTIPLY_ASYNC(sums, Dense(a), Dense(b));
  WaitForProducts(sums);
  out[t] = Mean(sums);
}

template <bool kFixed>
bool Run() {
  return Multiplies(Multiply<kFixed>, 1, kDepth * (1 + 2));
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::wgmma_operand_overwritten
