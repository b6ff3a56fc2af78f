// The two warps of a 64-thread tile exchange values, but each synchronizes only with itself.
// expect: error missing-barrier shared A B

#include <cooperative_groups.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::two_warp_tile {

namespace cg = cooperative_groups;

constexpr int kThreads = 128;

template <bool kFixed>
__global__ void Exchange(int* out) {
  __shared__ cg::block_tile_memory<kThreads> tile_memory;
  __shared__ int values[kThreads];
  const cg::thread_block block = cg::this_thread_block(tile_memory);
  constexpr int kTileSize = kFixed ? 64 : 32;
  const auto tile = cg::tiled_partition<kTileSize>(block);
  const int t = threadIdx.x;
  values[t] = t;  // [A]
  tile.sync();
  out[t] = values[t ^ 32];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kThreads);
  Exchange<kFixed><<<1, kThreads>>>(out.get());
  return out.Holds([](int i) { return i ^ 32; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::two_warp_tile
