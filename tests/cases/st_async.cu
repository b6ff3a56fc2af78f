// A block takes a cluster barrier for the end of its peer's st.async.
// expect: error missing-wait shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::st_async {

template <bool kFixed>
__global__ void __cluster_dims__(2) Send(int* in, int* out) {
  __shared__ int mailbox[32];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  const bool sender = ClusterRank() == 0;
  if (!sender && t == 0) {
    full.Init(1);
    full.ArriveAndExpect(sizeof(mailbox));
  }
  ClusterSync();
  if (sender) {
    STORE_ASYNC(1, &mailbox[t], in[t], full);  // [A]
  }
  ClusterSync();
  if (!sender) {
    if constexpr (kFixed) full.WaitForPeers();
    out[t] = mailbox[t];  // [B]
    if constexpr (!kFixed) full.WaitForPeers();
  }
  ClusterSync();
}

template <bool kFixed>
bool Run() {
  return Copies(Send<kFixed>, 2, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::st_async
