#include "device/trial_kernels.h"

namespace warpsan {
namespace {

constexpr int kTrialThreads = 64;

__device__ int trial_results[kTrialThreads];

template <bool kHasBarrier>
__global__ void ReverseTile() {
  __shared__ int tile[kTrialThreads];
  tile[threadIdx.x] = static_cast<int>(threadIdx.x);
  if constexpr (kHasBarrier) __syncthreads();
  trial_results[threadIdx.x] = tile[kTrialThreads - 1 - threadIdx.x];
}

}  // namespace

cudaError_t LaunchTrialKernels() {
  ReverseTile<false><<<1, kTrialThreads>>>();
  ReverseTile<true><<<1, kTrialThreads>>>();
  return cudaGetLastError();
}

}  // namespace warpsan
