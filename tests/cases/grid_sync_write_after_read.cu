// A grid sync stands between the writes and the reads, but none between the reads and the next
// writes, so a block may overwrite what its neighbour has yet to read.
// expect: error unsynchronized-blocks global A B

#include <cooperative_groups.h>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::grid_sync_write_after_read {

constexpr int kBlocks = 4;

template <bool kFixed>
__global__ void Rotate(int* data, int* out) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int block = blockIdx.x;
  const bool owner = threadIdx.x == 32;
  if (owner) data[block] = block + 1;
  grid.sync();
  if (owner) {
    out[block] = data[(block + 1) % kBlocks];  // [A]
  }
  if constexpr (kFixed) grid.sync();
  if (owner) {
    data[block] = -1;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return Rotates(Rotate<kFixed>, kBlocks);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::grid_sync_write_after_read
