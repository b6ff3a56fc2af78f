// A benchmark has no use for a result after a CUDA call has failed, so it ends there.

#ifndef WARPSAN_BENCHMARKS_CHECK_CUDA_H_
#define WARPSAN_BENCHMARKS_CHECK_CUDA_H_

#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>

#define CHECK_CUDA(call) ::benchmarks::CheckCuda((call), #call)

namespace benchmarks {

inline void CheckCuda(cudaError_t result, const char* call) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s failed: %s\n", call, cudaGetErrorString(result));
  std::exit(EXIT_FAILURE);
}

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_CHECK_CUDA_H_
