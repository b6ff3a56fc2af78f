// A wgmma reads the stage that a number in memory picks. Meanwhile stage 1 is refilled.
// expect: error missing-wait shared A B
// build: optimized
// needs: sm_90a

#include "tests/cases/harness.h"
#include "tests/cases/wgmma.cuh"

namespace cases::wgmma_descriptor_from_memory {

__global__ void Multiply(const int* stage, float* out) {
  __shared__ __align__(128) unsigned a[kWordsOfA];
  __shared__ __align__(128) unsigned b[2][kWordsOfB];
  const int t = threadIdx.x;
  float4 sums = {};
  Fill(a, kWordsOfA, kOnes);
  b[t / kWordsOfB][t % kWordsOfB] = kOnes;
  ProxyFence();
  __syncthreads();
  MULTIPLY_ASYNC(sums, Dense(a), Dense(b[*stage]));  // [A]
  if (t == 0) b[1][0] = kTwos;                       // [B]
  WaitForProducts(sums);
  out[t] = Mean(sums);
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> stage(1, [](int) { return kFixed ? 0 : 1; });
  const DeviceArray<float> out(kWarpgroup);
  Multiply<<<1, kWarpgroup>>>(stage.get(), out.get());
  return out.HoldsOnly(kDepth);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::wgmma_descriptor_from_memory
