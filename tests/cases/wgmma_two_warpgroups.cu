// Two warpgroups share an operand, and one clears it as soon as its own product is complete.
// expect: error missing-barrier shared A B
// build: optimized
// needs: sm_90a

#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/wgmma.cuh"

namespace cases::wgmma_two_warpgroups {

template <bool kFixed>
__global__ void Multiply(float* out) {
  __shared__ __align__(128) unsigned a[2 * kWordsOfA];
  __shared__ __align__(128) unsigned b[kWordsOfB];
  const int t = threadIdx.x;
  float4 sums = {};
  Fill(a, 2 * kWordsOfA, kOnes);
  Fill(b, kWordsOfB, kOnes);
  ProxyFence();
  __syncthreads();
  MULTIPLY_ASYNC(sums, Dense(&a[t / kWarpgroup * kWordsOfA]), Dense(b));  // [A]
  WaitForProducts(sums);
  out[t] = Mean(sums);
  if constexpr (kFixed) __syncthreads();
  if (t < kWordsOfB) {
    b[t] = 0;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return Multiplies(Multiply<kFixed>, 2, kDepth);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::wgmma_two_warpgroups
