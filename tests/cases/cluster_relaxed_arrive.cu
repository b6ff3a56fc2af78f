// A block publishes its tile with a relaxed arrive at the cluster barrier.
// expect: error missing-release shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cluster_relaxed_arrive {

template <bool kFixed>
__global__ void __cluster_dims__(2) Exchange(int* in, int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  const int rank = ClusterRank();
  tile[t] = in[rank * 32 + t];  // [A]
  if constexpr (kFixed) {
    ClusterSync();
  } else {
    RelaxedClusterSync();
  }
  out[(rank ^ 1) * 32 + t] = InPeer(tile, rank ^ 1)[t];  // [B]
  ClusterSync();
}

template <bool kFixed>
bool Run() {
  return Copies(Exchange<kFixed>, 2, 32, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cluster_relaxed_arrive
