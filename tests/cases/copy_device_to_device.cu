// A cudaMemcpy within the device may return before it is done, and a non-blocking stream does not
// wait for it.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_device_to_device {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream consumer;
  const Event copied;
  Synchronize();

  CHECK_CUDA(cudaMemcpy(data.get(), in.get(), kBytes, kOnDevice));  // [A]
  if (kFixed) {
    CHECK_CUDA(cudaEventRecord(copied.get(), nullptr));
    consumer.Wait(copied);
  }
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_device_to_device
