// What the main functions of the benchmarks share.

#ifndef WARPSAN_BENCHMARKS_MEASURE_H_
#define WARPSAN_BENCHMARKS_MEASURE_H_

#include <chrono>
#include <cstdio>

#include "benchmarks/check_cuda.h"
#include "benchmarks/workload.h"

namespace benchmarks {

inline constexpr int kBadUsage = 2;
inline constexpr int kNoGpu = 77;

// Says why not, under the name of `program`.
inline bool HasGpu(const char* program) {
  int count = 0;
  const cudaError_t result = cudaGetDeviceCount(&count);
  if (result == cudaErrorNoDevice || result == cudaErrorInsufficientDriver ||
      result == cudaErrorStubLibrary) {
    std::fprintf(stderr, "%s: no usable GPU: %s\n", program, cudaGetErrorString(result));
    return false;
  }
  CheckCuda(result, "cudaGetDeviceCount");
  return count > 0;
}

// In milliseconds by the host's clock, so that whatever a tool does before the synchronization
// returns is counted.
inline double TimeOneRun(Workload& workload) {
  workload.Reset();
  CHECK_CUDA(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  workload.Launch();
  CHECK_CUDA(cudaGetLastError());
  CHECK_CUDA(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_MEASURE_H_
