// A block announces a bulk store when it has waited only for the source to be read.
// expect: error missing-wait global A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/signals.cuh"

namespace cases::bulk_store_then_flag {

template <bool kFixed>
__global__ void Publish(int* data, int* flags, int* out) {
  __shared__ __align__(16) int tile[32];
  const int t = threadIdx.x;
  if (blockIdx.x == 1) {
    WaitFor(flags);
    __threadfence();
    out[t] = data[t];  // [B]
    return;
  }
  tile[t] = t + 1;
  ProxyFence();
  __syncthreads();
  if (t != 0) return;
  BULK_STORE(data, tile);  // [A]
  CommitBulk();
  if constexpr (kFixed) {
    WaitForBulkWrites();
  } else {
    WaitForBulkReads();
  }
  __threadfence();
  Signal(flags);
}

template <bool kFixed>
bool Run() {
  return HandsOver(Publish<kFixed>, 2, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::bulk_store_then_flag
