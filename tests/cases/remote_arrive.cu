// A block arrives on its peer's mbarrier before it writes to the peer's mailbox.
// expect: error unsynchronized-blocks shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::remote_arrive {

template <bool kFixed>
__global__ void __cluster_dims__(2) Send(int* in, int* out) {
  __shared__ int mailbox[32];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (t == 0) full.Init(32);
  ClusterSync();
  if (ClusterRank() == 0) {
    if constexpr (!kFixed) ArriveAtPeer(full, 1);
    InPeer(mailbox, 1)[t] = in[t];  // [A]
    if constexpr (kFixed) ArriveAtPeer(full, 1);
  } else {
    full.WaitForPeers();
    out[t] = mailbox[t];  // [B]
  }
  ClusterSync();
}

template <bool kFixed>
bool Run() {
  return Copies(Send<kFixed>, 2, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::remote_arrive
