// Each block reads its peer's tile after a barrier of only its own threads.
// expect: error unsynchronized-blocks shared A B
// needs: sm_90

#include <cooperative_groups.h>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cluster_read_after_write {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void __cluster_dims__(2) Exchange(int* in, int* out) {
  __shared__ int tile[kThreads];
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  const int t = threadIdx.x;
  const int rank = static_cast<int>(cluster.block_rank());
  const int* theirs = cluster.map_shared_rank(&tile[0], rank ^ 1);
  cluster.sync();
  tile[t] = in[rank * kThreads + t];  // [A]
  if constexpr (kFixed) {
    cluster.sync();
  } else {
    __syncthreads();
  }
  out[(rank ^ 1) * kThreads + t] = theirs[t];  // [B]
  cluster.sync();
}

template <bool kFixed>
bool Run() {
  return Copies(Exchange<kFixed>, 2, kThreads, 2 * kThreads);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cluster_read_after_write
