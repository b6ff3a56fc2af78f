// A thread clears the source of its copy before it waits.
// expect: error missing-wait global A B
// needs: sm_80

#include "tests/cases/async.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cp_async_source_reused {

template <bool kFixed>
__global__ void Take(int* in, int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  COPY_ASYNC(&tile[t], &in[t]);  // [A]
  CommitCopies();
  if constexpr (kFixed) WaitForCopies();
  in[t] = 0;  // [B]
  if constexpr (!kFixed) WaitForCopies();
  out[t] = tile[t];
}

template <bool kFixed>
bool Run() {
  return Copies(Take<kFixed>, 1, 32, 32);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_source_reused
