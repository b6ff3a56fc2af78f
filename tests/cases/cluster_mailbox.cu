// A block clears its mailbox after its peer may have written to it.
// expect: error unsynchronized-blocks shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cluster_mailbox {

template <bool kFixed>
__global__ void __cluster_dims__(2) Exchange(int* in, int* out) {
  __shared__ int mailbox[32];
  const int t = threadIdx.x;
  const int rank = ClusterRank();
  if constexpr (!kFixed) ClusterSync();
  mailbox[t] = 0;  // [A]
  if constexpr (kFixed) ClusterSync();
  InPeer(mailbox, rank ^ 1)[t] = in[(rank ^ 1) * 32 + t];  // [B]
  ClusterSync();
  out[rank * 32 + t] = mailbox[t];
}

template <bool kFixed>
bool Run() {
  return Copies(Exchange<kFixed>, 2, 32, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cluster_mailbox
