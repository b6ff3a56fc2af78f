// The threads write between the arrive and the wait of a cuda::barrier.
// expect: error missing-barrier shared A B
// needs: sm_80

#include <cuda/barrier>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/shared_object.cuh"

namespace cases::split_barrier {

using Barrier = cuda::barrier<cuda::thread_scope_block>;

template <bool kFixed>
__global__ void Exchange(int* in, int* out) {
  __shared__ int tile[64];
  auto& barrier = MakeSharedObject<Barrier>(64);
  const int t = threadIdx.x;
  Barrier::arrival_token token{};
  if constexpr (!kFixed) token = barrier.arrive();
  tile[t] = in[t];  // [A]
  if constexpr (kFixed) token = barrier.arrive();
  barrier.wait(cuda::std::move(token));
  out[t ^ 32] = tile[t ^ 32];  // [B]
}

template <bool kFixed>
bool Run() {
  return Copies(Exchange<kFixed>, 1, 64, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::split_barrier
