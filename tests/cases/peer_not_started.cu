// A block writes to a peer that it does not know to have started. A relaxed arrive is enough to
// tell it.
// expect: error peer-not-started shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/linger.cuh"

namespace cases::peer_not_started {

template <bool kFixed>
__global__ void __cluster_dims__(2) Send(int* in, int* out) {  // [B]
  __shared__ int mailbox[32];
  const int t = threadIdx.x;
  if constexpr (kFixed) {
    RelaxedClusterSync();
  } else {
    Linger();
  }
  if (ClusterRank() == 0) {
    InPeer(mailbox, 1)[t] = in[t];  // [A]
  }
  ClusterSync();
  if (ClusterRank() == 1) out[t] = mailbox[t];
}

template <bool kFixed>
bool Run() {
  return Copies(Send<kFixed>, 2, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::peer_not_started
