// Two copies share an mbarrier, which expects the bytes of one.
// expect: error too-few-bytes shared A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/linger.cuh"

namespace cases::mbarrier_too_few_bytes {

template <bool kFixed>
__global__ void Load(int* in, int* out) {
  __shared__ __align__(16) int tiles[2][32];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  if (t == 0) {
    full.Init(1);
    full.ArriveAndExpect(kFixed ? sizeof(tiles) : sizeof(tiles[0]));
    BULK_LOAD(tiles[0], in, full);
    BULK_LOAD(tiles[1], in, full);  // [A]
  }
  __syncthreads();
  full.Wait();
  out[t] = tiles[1][t];  // [B]
  if constexpr (!kFixed) Linger();
}

template <bool kFixed>
bool Run() {
  return Copies(Load<kFixed>, 1, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_too_few_bytes
