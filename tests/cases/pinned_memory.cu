// Every block reports its status to the same word of pinned host memory. The fix gives each its
// own.
// expect: error unsynchronized-blocks global A A

#include "tests/cases/harness.h"

namespace cases::pinned_memory {

constexpr int kBlocks = 4;

template <bool kFixed>
__global__ void Report(int* status) {
  status[kFixed ? blockIdx.x : 0] = blockIdx.x + 1;  // [A]
}

template <bool kFixed>
bool Run() {
  int* status = nullptr;
  CHECK_CUDA(cudaMallocHost(&status, kBlocks * sizeof(int)));
  for (int block = 0; block < kBlocks; ++block) status[block] = 0;
  Report<kFixed><<<kBlocks, 1>>>(status);
  Synchronize();
  bool right = true;
  for (int block = 0; block < kBlocks; ++block) right &= status[block] == block + 1;
  CHECK_CUDA(cudaFreeHost(status));
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::pinned_memory
