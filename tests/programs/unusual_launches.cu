// Correct programs that a tool could disturb: the process's first launch is captured, one launch is
// invalid, one is cooperative, one uses all registers, and one allocates on the device.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::unusual_launches {

namespace cg = cooperative_groups;

constexpr int kBlocks = 8;
constexpr int kThreads = 1024;
constexpr int kValues = 48;

__global__ void Increment(int* values) { ++values[threadIdx.x]; }

__global__ void SumOfGrid(int* partial, int* totals) {
  const auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  const int sum = cg::reduce(tile, 1, cg::plus<int>());
  if (tile.thread_rank() == 0) atomicAdd(&partial[blockIdx.x], sum);
  cg::this_grid().sync();
  if (threadIdx.x < kBlocks) atomicAdd(&totals[blockIdx.x], partial[threadIdx.x]);
}

__global__ void __launch_bounds__(kThreads) KeepManyValues(volatile int* values) {
  int kept[kValues];
#pragma unroll
  for (int i = 0; i < kValues; ++i) kept[i] = values[i * kThreads + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kValues; ++i) values[i * kThreads + (threadIdx.x ^ 32)] = kept[i] + 1;
}

__global__ void UseHeap(int* values) {
  for (int round = 0; round < 4; ++round) {
    auto* mine = static_cast<volatile int*>(malloc(sizeof(int)));
    *mine = 1;
    values[blockIdx.x * blockDim.x + threadIdx.x] += *mine;
    free(const_cast<int*>(mine));
  }
}

bool CaptureFirst() {
  const DeviceArray<int> values(32);
  cudaStream_t stream;
  cudaGraph_t graph;
  CHECK_CUDA(cudaStreamCreate(&stream));
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  Increment<<<1, 32, 0, stream>>>(values.get());
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  Increment<<<1, 2 * kThreads>>>(values.get());
  const bool refused = cudaGetLastError() != cudaSuccess;
  Increment<<<1, 32>>>(values.get());
  return refused && values.HoldsOnly(1);
}

bool Cooperate() {
  const DeviceArray<int> partial(kBlocks);
  const DeviceArray<int> totals(kBlocks);
  void* pointers[] = {partial.get(), totals.get()};
  void* arguments[] = {static_cast<void*>(&pointers[0]), static_cast<void*>(&pointers[1])};
  CHECK_CUDA(cudaLaunchCooperativeKernel(SumOfGrid, kBlocks, kThreads, arguments));
  return totals.HoldsOnly(kBlocks * kThreads);
}

bool Run() {
  const bool right = CaptureFirst() && Cooperate();
  const DeviceArray<int> many(kValues * kThreads);
  KeepManyValues<<<1, kThreads>>>(many.get());
  const DeviceArray<int> sums(kBlocks * 64);
  UseHeap<<<kBlocks, 64>>>(sums.get());
  return right && many.HoldsOnly(1) && sums.HoldsOnly(4);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::unusual_launches
