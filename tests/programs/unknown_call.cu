// A batch of discards, which warpsan does not follow, changes memory between two launches.

#include "tests/cases/harness.h"

namespace cases::unknown_call {

__global__ void Store(int* target) { *target = 1; }

bool Run() {
  void* page = nullptr;
  size_t bytes = 4096;
  cudaStream_t stream = nullptr;
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaMallocManaged(&page, bytes));
  Store<<<1, 1, 0, stream>>>(static_cast<int*>(page));
  CHECK_CUDA(cudaMemDiscardBatchAsync(&page, &bytes, 1, 0, stream));
  Synchronize();
  return true;
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::unknown_call
