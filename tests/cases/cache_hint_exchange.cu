// Warps exchange values with __stcg and __ldcg, which compile to strong accesses and are weak ones.
// expect: error missing-barrier global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cache_hint_exchange {

template <bool kFixed>
__global__ void Pass(int* data, int* /*flags*/, int* out) {
  const unsigned other = threadIdx.x ^ 32;
  // This is __stcg, which clang lacks.
  asm volatile("st.global.cg.u32 [%0], %1;" ::"l"(data + other), "r"(other + 1) : "memory");  // [A]
  if (kFixed) __syncthreads();
  out[threadIdx.x] = __ldcg(data + threadIdx.x);  // [B]
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 1, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cache_hint_exchange
