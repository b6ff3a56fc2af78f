// The blocks of a cluster pass global memory with a barrier of only their own threads.
// expect: error unsynchronized-blocks global A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cluster_global_memory {

template <bool kFixed>
__global__ void __cluster_dims__(2) Pass(int* data, int* /*flags*/, int* out) {
  const int t = threadIdx.x;
  if (ClusterRank() == 0) {
    data[t] = t + 1;  // [A]
  }
  if constexpr (kFixed) {
    ClusterSync();
  } else {
    __syncthreads();
  }
  if (ClusterRank() == 1) {
    out[t] = data[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cluster_global_memory
