// One operand of a wgmma is stored after the proxy fence.
// expect: warning missing-proxy-fence shared A B
// build: optimized
// needs: sm_90a

#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/wgmma.cuh"

namespace cases::wgmma_proxy_fence {

template <bool kFixed>
__global__ void Multiply(float* out) {
  __shared__ __align__(128) unsigned a[kWordsOfA];
  __shared__ __align__(128) unsigned b[kWordsOfB];
  const int t = threadIdx.x;
  float4 sums = {};
  Fill(a, kWordsOfA, kOnes);
  if constexpr (!kFixed) ProxyFence();
  if (t < kWordsOfB) {
    b[t] = kTwos;  // [A]
  }
  if constexpr (kFixed) ProxyFence();
  __syncthreads();
  MULTIPLY_ASYNC(sums, Dense(a), Dense(b));  // [B]
  WaitForProducts(sums);
  out[t] = Mean(sums);
}

template <bool kFixed>
bool Run() {
  return Multiplies(Multiply<kFixed>, 1, kDepth * 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::wgmma_proxy_fence
