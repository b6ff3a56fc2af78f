// A stage is used twice, and both waits are for parity 0. The second has passed already.
// expect: error wrong-parity shared A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::mbarrier_wrong_parity {

template <bool kFixed>
__global__ void Add(int* in, int* out) {
  __shared__ __align__(16) int tile[32];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (t == 0) full.Init(1);
  int sum = 0;
#pragma unroll 1
  for (int turn = 0; turn < 2; ++turn) {
    __syncthreads();
    // Until the last arrival, the second phase cannot end and hold up the wrong wait.
    const bool arrives_late = !kFixed && turn == 1;
    if (t == 0) {
      if (!arrives_late) full.ArriveAndExpect(sizeof(tile));
      BULK_LOAD(tile, in, full);  // [A]
    }
    __syncthreads();
    full.Wait(kFixed ? turn : 0);
    sum += tile[t];  // [B]
    __syncthreads();
    if (t == 0 && arrives_late) full.ArriveAndExpect(sizeof(tile));
  }
  out[t] = sum / 2;
  full.Wait(1);
}

template <bool kFixed>
bool Run() {
  return Copies(Add<kFixed>, 1, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_wrong_parity
