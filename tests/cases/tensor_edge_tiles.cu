// A tile reaches past the end of its rows, to where another block writes. That is a race only if
// the map makes the rows longer than they are.
// expect: error unsynchronized-blocks global A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_edge_tiles {

constexpr int kColumns = 21;

__global__ void Load(const __grid_constant__ CUtensorMap map, int* data, int* out) {
  __shared__ __align__(128) int tile[kTileSize];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (blockIdx.x == 1) {
    if (t % kTileColumns >= kColumns) data[t] = -1;  // [A]
    return;
  }
  ExpectTile(full);
  if (t == 0) TENSOR_LOAD(tile, &map, 0, 0, full);  // [B]
  full.Wait();
  out[t] = tile[t];
}

template <bool kFixed>
bool Run() {
  const auto data = Iota(kTileSize);
  const DeviceArray<int> out(kTileSize);
  const CUtensorMap map =
      MapOf({.data = data.get(), .columns = kColumns + (kFixed ? 0 : 1), .pitch = kTileColumns});
  Load<<<2, kTileSize>>>(map, data.get(), out.get());
  return out.Holds([](int i) { return i % kTileColumns < kColumns ? i : 0; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_edge_tiles
