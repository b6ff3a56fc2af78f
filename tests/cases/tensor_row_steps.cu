// Two blocks store tiles of every other row. Those that start at rows 0 and 1 interleave, and those
// at 0 and 2 have a row in common.
// expect: error unsynchronized-blocks global A A
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_row_steps {

template <bool kFixed>
__global__ void Store(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileSize];
  const int row = blockIdx.x * (kFixed ? 1 : 2);
  tile[threadIdx.x] = blockIdx.x;
  if (!HandTileToOne()) return;
  TENSOR_STORE(&map, 0, row, tile);  // [A]
  FinishStores();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(2 * kTileSize);
  Store<kFixed><<<2, kTileSize>>>(
      MapOf({.data = out.get(), .rows = cuuint64_t{2} * kTileRows, .row_step = 2}));
  return out.Holds([](int i) { return i / kTileColumns % 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_row_steps
