// One thread resets a __device__ total while the other blocks already add to it. The fix resets it
// from the host.
// expect: error plain-vs-atomic global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::device_variable {

constexpr int kBlocks = 2;
constexpr int kThreads = 32;
constexpr int kSize = kBlocks * kThreads;

__device__ int total;

template <bool kFixed>
__global__ void Sum(const int* in) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (!kFixed && i == 0) {
    total = 0;  // [A]
  }
  atomicAdd(&total, in[i]);  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kSize);
  int sum = 0;
  if (kFixed) CHECK_CUDA(cudaMemcpyToSymbol(total, &sum, sizeof(sum)));
  Sum<kFixed><<<kBlocks, kThreads>>>(in.get());
  Synchronize();
  CHECK_CUDA(cudaMemcpyFromSymbol(&sum, total, sizeof(sum)));
  return sum == kSize * (kSize - 1) / 2;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::device_variable
