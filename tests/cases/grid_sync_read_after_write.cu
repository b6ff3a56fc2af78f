// Each block reads its neighbour's value after a sync of the block, where it needs one of the grid.
// expect: error unsynchronized-blocks global A B

#include <cooperative_groups.h>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::grid_sync_read_after_write {

constexpr int kBlocks = 4;

// The threads that write and read are not in the warp that synchronizes for the block.
template <bool kFixed>
__global__ void Rotate(int* data, int* out) {
  const int block = blockIdx.x;
  if (threadIdx.x == 32) {
    data[block] = block + 1;  // [A]
  }
  if constexpr (kFixed) {
    cooperative_groups::this_grid().sync();
  } else {
    __syncthreads();
  }
  if (threadIdx.x == 33) {
    out[block] = data[(block + 1) % kBlocks];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return Rotates(Rotate<kFixed>, kBlocks);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::grid_sync_read_after_write
