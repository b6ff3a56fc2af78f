// Calls that the driver implements, a division that the compiler makes a call, and a race after
// them in stream-ordered memory.
// expect: error missing-barrier global A B

#include <cassert>
#include <cstdio>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::runtime_calls {

template <bool kFixed>
__global__ void Talk(long long* values, long long divisor) {
  assert(divisor != 0);
  if (threadIdx.x % 32 == 0) printf("warp %d\n", threadIdx.x / 32);
  values[threadIdx.x] = (divisor << 10) / divisor;  // [A]
  if (kFixed) __syncthreads();
  values[64 + threadIdx.x] = values[threadIdx.x ^ 32];  // [B]
}

template <bool kFixed>
bool Run() {
  long long* values = nullptr;
  CHECK_CUDA(cudaMallocAsync(&values, 128 * sizeof(*values), nullptr));
  Talk<kFixed><<<1, 64>>>(values, 1LL << 40);
  CHECK_CUDA(cudaFreeAsync(values, nullptr));
  Synchronize();
  return true;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::runtime_calls
