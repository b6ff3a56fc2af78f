// One kernel runs until the host has seen a second one finish, so the GPU is never idle between.

#include "tests/cases/device_array.h"
#include "tests/cases/streams.h"

namespace cases::busy_gpu {

constexpr long long kPatience = 60'000'000'000;  // Cycles.

__global__ void Await(const volatile int* go, int* released) {
  for (const long long start = clock64(); *go == 0; __nanosleep(100'000)) {
    if (clock64() - start > kPatience) return;
  }
  *released = 1;
}

__global__ void Mark(int* marked) { *marked = 1; }

bool Run() {
  // Loading a kernel lazily would wait for the running one.
  cudaFuncAttributes attributes;
  CHECK_CUDA(cudaFuncGetAttributes(&attributes, Mark));
  const PinnedArray go(1);
  const DeviceArray<int> results(2);
  Synchronize();
  const Stream first;
  const Stream second;
  Await<<<1, 1, 0, first.get()>>>(go.get(), results.get());
  Mark<<<1, 1, 0, second.get()>>>(results.get() + 1);
  CHECK_CUDA(cudaStreamSynchronize(second.get()));
  *static_cast<volatile int*>(go.get()) = 1;
  return results.HoldsOnly(1);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::busy_gpu
