// A stream waits for a flag that the context's very first launch sets.

#include <chrono>

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::wait_before_first_launch {

__global__ void Signal(volatile int* flag) { *flag = 1; }

bool Run() {
  const PinnedArray flag(1);
  const Stream waiter;
  const Stream signaller;
  // Loading a kernel lazily would wait for the other stream.
  cudaFuncAttributes attributes;
  CHECK_CUDA(cudaFuncGetAttributes(&attributes, Signal));
  CHECK_DRIVER(cuStreamWaitValue32, waiter.get(), reinterpret_cast<CUdeviceptr>(flag.get()), 1,
               CU_STREAM_WAIT_VALUE_EQ);
  Signal<<<1, 1, 0, signaller.get()>>>(flag.get());
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (cudaStreamQuery(waiter.get()) == cudaErrorNotReady) {
    if (std::chrono::steady_clock::now() < deadline) continue;
    *static_cast<volatile int*>(flag.get()) = 1;
    return false;
  }
  return true;
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::wait_before_first_launch
