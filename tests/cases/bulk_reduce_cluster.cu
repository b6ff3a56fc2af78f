// Two blocks add to a third's totals with bulk reductions, and it takes a cluster barrier for their
// end.
// expect: error missing-wait shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"

namespace cases::bulk_reduce_cluster {

constexpr int kBlocks = 3;

template <bool kFixed>
__global__ void __cluster_dims__(kBlocks) Accumulate(int* out) {
  __shared__ __align__(16) int tile[32];
  __shared__ Mbarrier added;
  const int t = threadIdx.x;
  const int rank = ClusterRank();
  if (rank == 0 && t == 0) {
    added.Init(1);
    added.ArriveAndExpect((kBlocks - 1) * sizeof(tile));
  }
  tile[t] = t + rank;
  ProxyFence();
  ClusterSync();
  if (rank != 0 && t == 0) {
    BULK_ADD_TO_PEER(0, tile, tile, added);  // [A]
  }
  ClusterSync();
  if (rank == 0) {
    if constexpr (kFixed) added.WaitForPeers();
    out[t] = tile[t];  // [B]
    if constexpr (!kFixed) added.WaitForPeers();
  }
  ClusterSync();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(32);
  Accumulate<kFixed><<<kBlocks, 32>>>(out.get());
  return out.Holds([](int i) { return 3 * i + 1 + 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::bulk_reduce_cluster
