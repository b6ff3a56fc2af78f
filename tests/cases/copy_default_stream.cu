// cudaMemcpy waits for the default stream and the blocking ones, but the producer's stream is non-
// blocking.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_default_stream {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const Stream producer(kFixed ? cudaStreamDefault : cudaStreamNonBlocking);
  Synchronize();

  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  int host[kThreads] = {};
  CHECK_CUDA(cudaMemcpy(host, data.get(), kBytes, kToHost));  // [B]
  bool right = true;
  for (int i = 0; i < kThreads; ++i) right &= host[i] == i + 1;
  Synchronize();
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_default_stream
