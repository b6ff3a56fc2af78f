// Four races, each followed by another way to wait for the GPU, and a last one that nothing waits
// for.

#include <cstdio>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::waits {

// Each use is a line of its own, and so a report of its own.
#define RACY_KERNEL(name) \
  __global__ void name(int* out) { *out = blockIdx.x; }

RACY_KERNEL(BeforeDevice)
RACY_KERNEL(BeforeStream)
RACY_KERNEL(BeforeEvent)
RACY_KERNEL(BeforeCopy)
RACY_KERNEL(BeforeExit)

bool Run() {
  int* out = nullptr;
  cudaEvent_t event;
  CHECK_CUDA(cudaMalloc(&out, sizeof(int)));
  CHECK_CUDA(cudaEventCreate(&event));

  BeforeDevice<<<2, 1>>>(out);
  CHECK_CUDA(cudaDeviceSynchronize());
  std::fputs("AfterDevice\n", stderr);

  BeforeStream<<<2, 1>>>(out);
  CHECK_CUDA(cudaStreamSynchronize(nullptr));
  std::fputs("AfterStream\n", stderr);

  BeforeEvent<<<2, 1>>>(out);
  CHECK_CUDA(cudaEventRecord(event));
  CHECK_CUDA(cudaEventSynchronize(event));
  std::fputs("AfterEvent\n", stderr);

  BeforeCopy<<<2, 1>>>(out);
  int value = 0;
  CHECK_CUDA(cudaMemcpy(&value, out, sizeof(value), cudaMemcpyDeviceToHost));
  std::fputs("AfterCopy\n", stderr);

  BeforeExit<<<2, 1>>>(out);
  return true;
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::waits
