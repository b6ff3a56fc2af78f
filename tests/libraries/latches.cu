// libcu++'s latches as the only barriers of an exchange: at block scope between a block's threads,
// and at device scope between those of the grid.

#include <cuda/latch>
#include <new>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/shared_object.cuh"

namespace cases::latches {

// Few enough to be resident at once.
constexpr int kBlocks = 16;
constexpr int kThreads = 256;
constexpr int kItems = kBlocks * kThreads;

using GridLatch = cuda::latch<cuda::thread_scope_device>;

__global__ void Construct(GridLatch* latch) { new (latch) GridLatch(kItems); }

// Reverses the items within each block, and then the order of the blocks.
__global__ void Reverse(GridLatch* grid_wrote, int* staged, int* out) {
  __shared__ int tile[kThreads];
  auto& block_wrote = MakeSharedObject<cuda::latch<cuda::thread_scope_block>>(kThreads);
  const int t = threadIdx.x;
  const int i = blockIdx.x * kThreads + t;
  tile[t] = i;
  block_wrote.arrive_and_wait();
  staged[i] = tile[kThreads - 1 - t];
  grid_wrote->arrive_and_wait();
  out[i] = staged[(kBlocks - 1 - blockIdx.x) * kThreads + t];
}

bool Run() {
  const DeviceArray<int> staged(kItems);
  const DeviceArray<int> out(kItems);
  const DeviceArray<GridLatch> grid_wrote(1);
  Construct<<<1, 1>>>(grid_wrote.get());
  Reverse<<<kBlocks, kThreads>>>(grid_wrote.get(), staged.get(), out.get());
  return out.Holds([](int i) { return kItems - 1 - i; });
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::latches
