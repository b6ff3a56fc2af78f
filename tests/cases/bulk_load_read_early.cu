// A block takes __syncthreads for the end of a bulk copy.
// expect: error missing-wait shared A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::bulk_load_read_early {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ __align__(16) int tile[64];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (t == 0) {
    full.Init(1);
    full.ArriveAndExpect(sizeof(tile));
    BULK_LOAD(tile, in, full);  // [A]
  }
  __syncthreads();
  if constexpr (kFixed) full.Wait();
  out[t] = tile[t];  // [B]
  if constexpr (!kFixed) full.Wait();
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 64, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::bulk_load_read_early
