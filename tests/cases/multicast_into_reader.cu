// A block multicasts the next tile once its own threads have read the last. Its peer may still be
// reading.
// expect: error unsynchronized-blocks shared A B
// needs: sm_90a

#include "tests/cases/clusters.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"

namespace cases::multicast_into_reader {

#define MULTICAST_TO_BOTH(tile, from, barrier)                                          \
  asm volatile(                                                                         \
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"               \
      ".multicast::cluster [%0], [%1], %2, [%3], %4;" ::"r"(SharedAddress(tile)),       \
      "l"(__cvta_generic_to_global(from)), "n"(sizeof(tile)), "r"((barrier).address()), \
      "h"(static_cast<unsigned short>(0b11))                                            \
      : "memory")

template <bool kFixed>
__global__ void __cluster_dims__(2) Sum(const int* in, int* out) {
  __shared__ __align__(16) int tile[32];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (t == 0) {
    full.Init(1);
    full.ArriveAndExpect(sizeof(tile));
  }
  tile[t] = 1;
  ProxyFence();
  ClusterSync();
  const int first = tile[t ^ 1];  // [A]
  if constexpr (kFixed) {
    ClusterSync();
  } else {
    __syncthreads();
  }
  if (ClusterRank() == 0 && t == 0) {
    MULTICAST_TO_BOTH(tile, in, full);  // [B]
  }
  full.WaitForPeers();
  out[blockIdx.x * 32 + t] = first + tile[t];
  ClusterSync();
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(32);
  const DeviceArray<int> out(64);
  Sum<kFixed><<<2, 32>>>(in.get(), out.get());
  return out.Holds([](int i) { return 1 + i % 32; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::multicast_into_reader
