// A block zeroes its totals while two peers add to them with red.async.
// expect: error plain-vs-atomic shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"

namespace cases::red_async {

constexpr int kBlocks = 3;

template <bool kFixed>
__global__ void __cluster_dims__(kBlocks) Accumulate(int* out) {
  __shared__ int totals[32];
  __shared__ Mbarrier added;
  const int t = threadIdx.x;
  const int rank = ClusterRank();
  if (rank == 0 && t == 0) {
    added.Init(1);
    added.ArriveAndExpect((kBlocks - 1) * sizeof(totals));
  }
  if constexpr (!kFixed) ClusterSync();
  if (rank == 0) {
    totals[t] = 0;  // [A]
  }
  if constexpr (kFixed) ClusterSync();
  if (rank == 0) {
    added.WaitForPeers();
    out[t] = totals[t];
  } else {
    ADD_ASYNC(0, &totals[t], t + rank, added);  // [B]
  }
  ClusterSync();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(32);
  Accumulate<kFixed><<<kBlocks, 32>>>(out.get());
  return out.Holds([](int i) { return 2 * i + 1 + 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::red_async
