// Threads write a tile and meet at a barrier, with no proxy fence before one of them stores it.
// expect: warning missing-proxy-fence shared A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_store_unfenced {

template <bool kFixed>
__global__ void Store(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileSize];
  tile[threadIdx.x] = threadIdx.x;  // [A]
  if constexpr (kFixed) ProxyFence();
  __syncthreads();
  if (threadIdx.x != 0) return;
  TENSOR_STORE(&map, 0, 0, tile);  // [B]
  FinishStores();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kTileSize);
  Store<kFixed><<<1, kTileSize>>>(MapOf({out.get()}));
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_store_unfenced
