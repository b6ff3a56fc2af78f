// cudaMemcpy from pageable memory may return before its data has reached the device, and a
// non-blocking stream does not wait for it. The fix copies on the kernel's stream.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_from_pageable {

constexpr int kThreads = 32;

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  int host[kThreads];
  for (int& element : host) element = 7;
  if constexpr (kFixed) {
    CHECK_CUDA(cudaMemcpyAsync(data.get(), host, sizeof(host), kToDevice, stream.get()));
  } else {
    CHECK_CUDA(cudaMemcpy(data.get(), host, sizeof(host), kToDevice));  // [A]
  }
  Consume<<<1, kThreads, 0, stream.get()>>>(data.get(), out.get());
  return out.HoldsOnly(7);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_from_pageable
