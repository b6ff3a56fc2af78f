// Threads try once to wait for a copy, and go on whatever the result.
// expect: error missing-wait shared A B
// build: optimized
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::mbarrier_result_ignored {

template <bool kFixed>
__global__ void Load(int* in, int* out) {
  __shared__ __align__(16) int tile[32];
  __shared__ Mbarrier full;
  if (threadIdx.x == 0) {
    full.Init(1);
    full.ArriveAndExpect(sizeof(tile));
    BULK_LOAD(tile, in, full);  // [A]
  }
  __syncthreads();
  asm volatile(
      "{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%0], 0; }" ::"r"(full.address())
      : "memory");
  if constexpr (kFixed) full.Wait();
  out[threadIdx.x] = tile[threadIdx.x];  // [B]
  full.Wait();
}

template <bool kFixed>
bool Run() {
  return Copies(Load<kFixed>, 1, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_result_ignored
