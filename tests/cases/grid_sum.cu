// The last block adds up all the blocks' results, as if __syncthreads waited for the whole grid.
// The fix adds them up in a second launch.
// expect: error unsynchronized-blocks global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::grid_sum {

constexpr int kBlocks = 4;

__device__ int Total(const int* partial) {
  int total = 0;
  for (int block = 0; block < kBlocks; ++block) {
    total += partial[block];  // [B]
  }
  return total;
}

template <bool kFixed>
__global__ void SumSquares(int* partial, int* out) {
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = blockIdx.x * blockIdx.x;  // [A]
  }
  __syncthreads();
  if (!kFixed && blockIdx.x == kBlocks - 1 && threadIdx.x == 0) *out = Total(partial);
}

__global__ void Finish(const int* partial, int* out) { *out = Total(partial); }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> partial(kBlocks);
  const DeviceArray<int> out(1);
  SumSquares<kFixed><<<kBlocks, 32>>>(partial.get(), out.get());
  if (kFixed) Finish<<<1, 1>>>(partial.get(), out.get());
  return out.HoldsOnly(0 + 1 + 4 + 9);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::grid_sum
