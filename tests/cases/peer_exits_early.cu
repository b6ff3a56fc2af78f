// A block reads the tile of a peer that does not wait for it before it exits.
// expect: error peer-exited shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/linger.cuh"

namespace cases::peer_exits_early {

template <bool kFixed>
__global__ void __cluster_dims__(2) Fetch(int* in, int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  tile[t] = in[t];
  ClusterSync();
  if (ClusterRank() == 0) {
    out[t] = InPeer(tile, 1)[t];  // [A]
  }
  if constexpr (kFixed) {
    ClusterSync();
  } else {
    Linger();
  }
}  // [B]

template <bool kFixed>
bool Run() {
  return Copies(Fetch<kFixed>, 2, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::peer_exits_early
