// A thread points a map in global memory at the next matrix while a load through it is in flight.
// expect: error missing-wait global A B
// needs: sm_90a

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_map_rewritten {

#define SET_ADDRESS(map, address)                                                        \
  asm volatile("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1;" ::"l"( \
                   __cvta_generic_to_global(map)),                                       \
               "l"(address)                                                              \
               : "memory")

template <bool kFixed>
__global__ void LoadBoth(CUtensorMap* map, const int* next, int* out) {
  __shared__ __align__(128) int tiles[2][kTileSize];
  __shared__ Mbarrier full[2];
  const int t = threadIdx.x;
  ExpectTile(full[0]);
  ExpectTile(full[1]);
  if (t == 0) {
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
    TENSOR_LOAD(tiles[0], map, 0, 0, full[0]);  // [A]
    if constexpr (kFixed) full[0].Wait();
    SET_ADDRESS(map, next);  // [B]
    asm volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
    TENSOR_LOAD(tiles[1], map, 0, 0, full[1]);
  }
  full[0].Wait();
  full[1].Wait();
  out[t] = tiles[1][t] - tiles[0][t];
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(2 * kTileSize);
  const DeviceArray<int> out(kTileSize);
  const DeviceArray<CUtensorMap> map(1, [&](int) { return MapOf({in.get()}); });
  LoadBoth<kFixed><<<1, kTileSize>>>(map.get(), in.get() + kTileSize, out.get());
  return out.HoldsOnly(kTileSize);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_map_rewritten
