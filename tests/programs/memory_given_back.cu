// The program writes an eighth of the card and frees it. The fixed form then takes 95% of what was
// free at its start, which it can alone. The racy form asks for all of that.

#include <cstdio>

#include "tests/cases/harness.h"

namespace cases::memory_given_back {

__global__ void Fill(float4* data, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    data[i] = make_float4(i, 1, 2, 3);
  }
}

template <bool kFixed>
bool Run() {
  size_t free_bytes = 0;
  size_t card = 0;
  CHECK_CUDA(cudaMemGetInfo(&free_bytes, &card));
  float4* data = nullptr;
  CHECK_CUDA(cudaMalloc(&data, card / 8));
  Fill<<<1056, 256>>>(data, card / 8 / sizeof(float4));
  CHECK_CUDA(cudaFree(data));
  const cudaError_t error = cudaMalloc(&data, kFixed ? free_bytes / 20 * 19 : free_bytes);
  std::puts(cudaGetErrorName(error));
  return error == cudaSuccess;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::memory_given_back
