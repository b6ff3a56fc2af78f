// Takes all of the GPU's memory but for SPARE_MIB before its first launch.
// expect: error unsynchronized-blocks global A A

#include <cstdio>
#include <cstdlib>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::full_gpu {

__global__ void Increment(int* counters, int stride) {
  ++counters[blockIdx.x * stride];  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> counters(2);
  cudaFuncAttributes attributes;
  CHECK_CUDA(cudaFuncGetAttributes(&attributes, Increment));
  const char* variable = std::getenv("SPARE_MIB");
  const size_t spare = variable != nullptr ? std::strtoull(variable, nullptr, 10) << 20 : 0;
  // Another process may take or give back some meanwhile.
  for (size_t part = size_t{16} << 30; part >= size_t{2} << 20; part /= 2) {
    for (size_t free = 0, total = 0;
         cudaMemGetInfo(&free, &total) == cudaSuccess && free >= spare + part;) {
      if (void* memory = nullptr; cudaMalloc(&memory, part) != cudaSuccess) break;
    }
  }
  cudaGetLastError();
  Increment<<<2, 1>>>(counters.get(), kFixed ? 1 : 0);
  Synchronize();
  std::puts("finished");
  return !kFixed || counters.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::full_gpu
