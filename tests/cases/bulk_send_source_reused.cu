// A block sends a tile to its peer, and clears it before it hears that the peer has it.
// expect: error missing-wait shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::bulk_send_source_reused {

template <bool kFixed>
__global__ void __cluster_dims__(2) Send(int* in, int* out) {
  __shared__ __align__(16) int tile[32];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  const bool sender = ClusterRank() == 0;
  if (sender) {
    tile[t] = in[t];
    ProxyFence();
  } else if (t == 0) {
    full.Init(1);
    full.ArriveAndExpect(sizeof(tile));
  }
  ClusterSync();
  if (!sender) {
    full.WaitForPeers();
    out[t] = tile[t];
  } else if (t == 0) {
    BULK_SEND(1, tile, tile, full);  // [A]
  }
  if constexpr (kFixed) {
    ClusterSync();
  } else {
    __syncthreads();
  }
  if (sender) {
    tile[t] = 0;  // [B]
  }
  ClusterSync();
}

template <bool kFixed>
bool Run() {
  return Copies(Send<kFixed>, 2, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::bulk_send_source_reused
