// All threads wait for a store's group, but only its issuer has one, so the others refill the tile
// too early. The fix is a barrier after the wait.
// expect: error missing-barrier shared A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_store_source_reused {

template <bool kFixed>
__global__ void Emit(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileSize];
  const int t = threadIdx.x;
#pragma unroll 1
  for (int turn = 0; turn < 2; ++turn) {
    if (t >= 32 || turn == 0) tile[t] = turn;  // [A]
    if (HandTileToOne()) {
      TENSOR_STORE(&map, 0, turn * kTileRows, tile);  // [B]
      CommitBulk();
    }
    WaitForBulkReads();
    if constexpr (kFixed) __syncthreads();
  }
  WaitForBulkWrites();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(2 * kTileSize);
  Emit<kFixed><<<1, kTileSize>>>(MapOf({.data = out.get(), .rows = cuuint64_t{2} * kTileRows}));
  return out.Holds([](int i) { return i >= kTileSize + 32; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_store_source_reused
