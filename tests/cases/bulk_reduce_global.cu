// One block sets the totals while two others add to them with bulk reductions.
// expect: error plain-vs-atomic global A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/signals.cuh"

namespace cases::bulk_reduce_global {

template <bool kFixed>
__global__ void Accumulate(int* ready, int* totals) {
  __shared__ __align__(16) int tile[32];
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    totals[t] = t;  // [A]
    if constexpr (kFixed) {
      asm volatile("fence.proxy.async.global;" ::: "memory");
      __syncthreads();
      __threadfence();
      if (t == 0) Signal(ready);
    }
    return;
  }
  tile[t] = blockIdx.x;
  ProxyFence();
  __syncthreads();
  if (t != 0) return;
  if constexpr (kFixed) {
    WaitFor(ready);
    __threadfence();
  }
  BULK_ADD(totals, tile);  // [B]
  CommitBulk();
  WaitForBulkWrites();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> ready(1);
  const DeviceArray<int> totals(32);
  Accumulate<kFixed><<<3, 32>>>(ready.get(), totals.get());
  return totals.Holds([](int i) { return i + 1 + 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::bulk_reduce_global
