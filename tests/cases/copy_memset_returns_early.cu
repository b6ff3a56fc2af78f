// cudaMemset may return before it is done, and a non-blocking stream does not wait for it.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_memset_returns_early {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const Stream producer;
  Synchronize();

  CHECK_CUDA(cudaMemset(data.get(), 0, kBytes));  // [A]
  if (kFixed) CHECK_CUDA(cudaStreamSynchronize(nullptr));
  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  return data.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_memset_returns_early
