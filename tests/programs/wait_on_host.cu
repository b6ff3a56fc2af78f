// A kernel that polls until the host, after other CUDA calls, lets it go.

#include <unistd.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::wait_on_host {

constexpr int kBlocks = 64;
constexpr long long kPatience = 60'000'000'000;  // Cycles.

__global__ void AwaitHost(const volatile int* flag, int* out) {
  const long long start = clock64();
  while (*flag == 0) {
    if (clock64() - start > kPatience) return;
  }
  out[blockIdx.x] = 1;
}

bool Run() {
  volatile int* flag = nullptr;
  CHECK_CUDA(cudaMallocHost(const_cast<int**>(&flag), sizeof(int)));
  *flag = 0;
  const DeviceArray<int> out(kBlocks);
  cudaStream_t other;
  CHECK_CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  AwaitHost<<<kBlocks, 1>>>(flag, out.get());
  usleep(200'000);
  CHECK_CUDA(cudaStreamSynchronize(other));
  *flag = 1;
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::wait_on_host
