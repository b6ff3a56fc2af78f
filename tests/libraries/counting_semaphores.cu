// libcu++'s counting semaphores count finished items: those of a block's threads at block scope,
// and those of the blocks at device scope. Only one block waits for others, so they need not be
// resident.

#include <cuda/semaphore>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/shared_object.cuh"

namespace cases::counting_semaphores {

constexpr int kBlocks = 128;
constexpr int kThreads = 128;

__device__ cuda::counting_semaphore<cuda::thread_scope_device> blocks_done(0);

template <typename Semaphore>
__device__ int SumWhenDone(Semaphore& done, const int* items, int count) {
  for (int i = 0; i < count; ++i) done.acquire();
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += items[i];
  return sum;
}

__global__ void Sum(int* block_sums, int* total) {
  __shared__ int items[kThreads];
  auto& threads_done = MakeSharedObject<cuda::counting_semaphore<cuda::thread_scope_block>>(0);
  items[threadIdx.x] = blockIdx.x * kThreads + threadIdx.x;
  threads_done.release();
  if (threadIdx.x != 0) return;
  block_sums[blockIdx.x] = SumWhenDone(threads_done, items, kThreads);
  blocks_done.release();
  if (blockIdx.x == 0) *total = SumWhenDone(blocks_done, block_sums, kBlocks);
}

bool Run() {
  const DeviceArray<int> block_sums(kBlocks);
  const DeviceArray<int> total(1);
  Sum<<<kBlocks, kThreads>>>(block_sums.get(), total.get());
  constexpr int kItems = kBlocks * kThreads;
  return total.HoldsOnly(kItems * (kItems - 1) / 2);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::counting_semaphores
