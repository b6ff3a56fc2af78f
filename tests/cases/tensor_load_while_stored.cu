// A block loads a tile that another stores. The fix is a flag.
// expect: error unsynchronized-blocks global A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_load_while_stored {

template <bool kFixed>
__global__ void Relay(const __grid_constant__ CUtensorMap map, int* flag, int* out) {
  __shared__ __align__(128) int tile[kTileSize];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    tile[t] = t + 1;
    if (!HandTileToOne()) return;
    TENSOR_STORE(&map, 0, 0, tile);  // [A]
    FinishStores();
    if constexpr (kFixed) {
      __threadfence();
      Signal(flag);
    }
    return;
  }
  ExpectTile(full);
  if (t == 0) {
    if constexpr (kFixed) {
      WaitFor(flag);
      __threadfence();
    }
    TENSOR_LOAD(tile, &map, 0, 0, full);  // [B]
  }
  full.Wait();
  out[t] = tile[t];
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kTileSize);
  const DeviceArray<int> flag(1);
  const DeviceArray<int> out(kTileSize);
  Relay<kFixed><<<2, kTileSize>>>(MapOf({data.get()}), flag.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_load_while_stored
