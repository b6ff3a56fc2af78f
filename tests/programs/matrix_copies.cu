// Two warps store the same matrix with one stmatrix. In the racy form each has its own instruction,
// and its own values.
// expect: error missing-barrier shared A B

#include <cstdio>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::matrix_copies {

// A macro, so that each use has its own source line.
#if __CUDA_ARCH__ >= 900
#define STORE_MATRIX(shape, row, value)                                                \
  asm volatile("stmatrix.sync.aligned.m8n8.x1" shape ".shared.b16 [%0], {%1};"         \
               :                                                                       \
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row))), "r"(value) \
               : "memory")
#else
#define STORE_MATRIX(shape, row, value) (*(row) = (value))
#endif

template <bool kFixed>
__global__ void Store(int* out) {
  __shared__ __align__(16) int tile[32];
  const int lane = threadIdx.x % 32;
  int* row = &tile[lane % 8 * 4];
  if (kFixed || threadIdx.x < 32) {
    STORE_MATRIX("", row, lane);  // [A]
  } else {
    STORE_MATRIX(".trans", row, -lane);  // [B]
  }
  __syncthreads();
  out[threadIdx.x] = tile[lane];
}

template <bool kFixed>
bool Run() {
  int major = 0;
  CHECK_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major < 9) return std::puts("no stmatrix") >= 0;
  const DeviceArray<int> out(64);
  Store<kFixed><<<1, 64>>>(out.get());
  return out.Holds([](int i) { return i % 32; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::matrix_copies
