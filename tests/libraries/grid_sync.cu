// A cooperative grid rotates an array several times, back and forth between two buffers.

#include <cooperative_groups.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::grid_sync {

constexpr int kThreads = 256;
constexpr int kRoundTrips = 3;
constexpr int kShift = 1000;

__device__ void Shift(const cooperative_groups::grid_group& grid, const int* from, int* to) {
  const int threads = grid.size();
  for (int i = grid.thread_rank(); i < kElements; i += threads) {
    to[i] = from[(i + kShift) % kElements];
  }
  grid.sync();
}

__global__ void Rotate(int* values, int* spare) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int trip = 0; trip < kRoundTrips; ++trip) {
    Shift(grid, values, spare);
    Shift(grid, spare, values);
  }
}

bool Run() {
  int blocks = 0;
  CHECK_CUDA(cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, 0));
  const auto values = Iota(kElements);
  const DeviceArray<int> spare(kElements);
  int* pointers[] = {values.get(), spare.get()};
  void* arguments[] = {static_cast<void*>(&pointers[0]), static_cast<void*>(&pointers[1])};
  CHECK_CUDA(cudaLaunchCooperativeKernel(Rotate, blocks, kThreads, arguments));
  return values.Holds([](int i) { return (i + 2 * kRoundTrips * kShift) % kElements; });
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::grid_sync
