// Each block stores a tile, one row below the last block's. The fix is a whole tile below.
// expect: error unsynchronized-blocks global A A
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_stores_overlap {

template <bool kFixed>
__global__ void Store(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileSize];
  const int row = blockIdx.x * (kFixed ? kTileRows : 1);
  tile[threadIdx.x] = blockIdx.x;
  if (!HandTileToOne()) return;
  TENSOR_STORE(&map, 0, row, tile);  // [A]
  FinishStores();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(2 * kTileSize);
  Store<kFixed><<<2, kTileSize>>>(MapOf({.data = out.get(), .rows = cuuint64_t{2} * kTileRows}));
  return out.Holds([](int i) { return i / kTileSize; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_stores_overlap
