// Tiles of eight lanes pass one __syncwarp together, each with its own mask. That orders the lanes
// of a tile, but not the tiles.
// expect: warning missing-warp-sync shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::warp_tiles {

template <bool kFixed>
__global__ void Exchange(int* out) {
  __shared__ int values[32];
  values[threadIdx.x] = threadIdx.x;  // [A]
  __syncwarp(0xFFU << threadIdx.x / 8 * 8);
  out[threadIdx.x] = values[threadIdx.x ^ (kFixed ? 7 : 8)];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(32);
  Exchange<kFixed><<<1, 32>>>(out.get());
  return out.Holds([](int i) { return i ^ 7; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::warp_tiles
