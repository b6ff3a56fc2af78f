// Reads 256 MiB in scattered words, and overwrites some after a grid sync. The racy form has none.
// expect: error unsynchronized-blocks global A B

#include <cooperative_groups.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::overwrite_after_sync {

constexpr int kBlocks = 32;
constexpr int kThreads = 256;
constexpr unsigned kElements = 1 << 26;
constexpr unsigned kReads = 1 << 22;

template <bool kFixed>
__global__ void SumAndReset(int* data) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  int sum = 0;
#pragma unroll 1
  for (unsigned i = grid.thread_rank(); i < kReads; i += grid.size()) {
    sum += data[i * 0x9E3779B1U % kElements];  // [A]
  }
  if constexpr (kFixed) grid.sync();
  // What the next block has read half-way.
  const unsigned i = kReads / 2 + (grid.thread_rank() + kThreads) % grid.size();
  data[i * 0x9E3779B1U % kElements] = sum;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kElements);
  int* pointer = data.get();
  void* arguments[] = {static_cast<void*>(&pointer)};
  CHECK_CUDA(cudaLaunchCooperativeKernel(SumAndReset<kFixed>, kBlocks, kThreads, arguments));
  Synchronize();
  return true;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::overwrite_after_sync
