// The host writes managed memory that a kernel reads. The fix writes the part that it does not
// read.
// expect: error unordered-host-access global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::host_touches_managed {

constexpr int kThreads = 96;

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [A]
}

template <bool kFixed>
bool Run() {
  int* data = nullptr;
  CHECK_CUDA(cudaMallocManaged(&data, 2 * kThreads * sizeof(int)));
  const DeviceArray<int> out(kThreads);
  for (int i = 0; i < kThreads; ++i) data[i] = i;

  Consume<<<1, kThreads>>>(data, out.get());
  for (int i = 0; i < kThreads; ++i) data[kFixed ? kThreads + i : i] = -i;  // [B]
  const bool right = out.Holds([](int i) { return i; });
  CHECK_CUDA(cudaFree(data));
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_touches_managed
