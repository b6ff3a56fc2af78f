// A thread reads its own copy before it waits for it.
// expect: error missing-wait shared A B
// needs: sm_80

#include <cuda_pipeline_primitives.h>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cp_async_read_early {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  __pipeline_memcpy_async(&tile[t], &in[t], sizeof(int));  // [A]
  __pipeline_commit();
  if constexpr (kFixed) __pipeline_wait_prior(0);
  out[t] = tile[t];  // [B]
  if constexpr (!kFixed) __pipeline_wait_prior(0);
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_read_early
