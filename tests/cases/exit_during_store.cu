// A block exits while its tile store may still read shared memory.
// expect: warning exit-during-copy shared A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::exit_during_store {

template <bool kFixed>
__global__ void Store(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileSize];
  tile[threadIdx.x] = threadIdx.x;
  if (HandTileToOne()) {
    TENSOR_STORE(&map, 0, 0, tile);  // [A]
    CommitBulk();
    if constexpr (kFixed) WaitForBulkReads();
  }
  __syncthreads();
}  // [B]

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kTileSize);
  Store<kFixed><<<1, kTileSize>>>(MapOf({out.get()}));
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::exit_during_store
