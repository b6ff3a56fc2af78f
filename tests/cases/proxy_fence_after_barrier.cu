// The thread that issues a bulk store has the proxy fence, after the barrier. The writers have
// none.
// expect: warning missing-proxy-fence shared A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::proxy_fence_after_barrier {

template <bool kFixed>
__global__ void Store(int* in, int* out) {
  __shared__ __align__(16) int tile[64];
  const int t = threadIdx.x;
  tile[t] = in[t];  // [A]
  if constexpr (kFixed) ProxyFence();
  __syncthreads();
  if (t != 0) return;
  if constexpr (!kFixed) ProxyFence();
  BULK_STORE(out, tile);  // [B]
  CommitBulk();
  WaitForBulkWrites();
}

template <bool kFixed>
bool Run() {
  return Copies(Store<kFixed>, 1, 64, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::proxy_fence_after_barrier
