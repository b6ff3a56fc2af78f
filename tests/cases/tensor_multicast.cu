// A multicast tile completes on each block's own mbarrier. The peer of the issuer reads it without
// waiting there.
// expect: error missing-wait shared A B
// needs: sm_90a

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_multicast {

#define TENSOR_LOAD_TO_BOTH(tile, map, barrier)                                       \
  asm volatile(                                                                       \
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"   \
      ".multicast::cluster [%0], [%1, {0, 0}], [%2], %3;" ::"r"(SharedAddress(tile)), \
      "l"(map), "r"((barrier).address()), "h"(static_cast<unsigned short>(0b11))      \
      : "memory")

template <bool kFixed>
__global__ void __cluster_dims__(2) Load(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ __align__(128) int tile[kTileSize];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  ExpectTile(full);
  ClusterSync();
  if (ClusterRank() == 0 && t == 0) TENSOR_LOAD_TO_BOTH(tile, &map, full);  // [A]
  if (kFixed || ClusterRank() == 0) full.Wait();
  ClusterSync();
  out[blockIdx.x * kTileSize + t] = tile[t];  // [B]
  full.Wait();
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kTileSize);
  const DeviceArray<int> out(2 * kTileSize);
  Load<kFixed><<<2, kTileSize>>>(MapOf({in.get()}), out.get());
  return out.Holds([](int i) { return i % kTileSize; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_multicast
