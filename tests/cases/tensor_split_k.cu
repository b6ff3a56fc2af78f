// The blocks that share a sum each store their part over the others'. The fix is a reduction.
// expect: error unsynchronized-blocks global A A
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_split_k {

template <bool kFixed>
__global__ void Accumulate(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileSize];
  tile[threadIdx.x] = blockIdx.x + 1;
  if (!HandTileToOne()) return;
  if constexpr (kFixed) {
    TENSOR_ADD(&map, 0, 0, tile);
  } else {
    TENSOR_STORE(&map, 0, 0, tile);  // [A]
  }
  FinishStores();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> sums(kTileSize);
  Accumulate<kFixed><<<3, kTileSize>>>(MapOf({sums.get()}));
  return sums.HoldsOnly(1 + 2 + 3);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_split_k
