// cudaStreamPerThread is another stream in each host thread, and joining a thread does not wait for
// what it launched.
// expect: error unordered-streams global A B

#include <thread>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::stream_per_thread {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  Synchronize();

  std::thread producer([&] {
    Produce<<<1, kThreads, 0, cudaStreamPerThread>>>(data.get());
    CHECK_CUDA(cudaGetLastError());
    if (kFixed) CHECK_CUDA(cudaStreamSynchronize(cudaStreamPerThread));
  });
  producer.join();
  Consume<<<1, kThreads, 0, cudaStreamPerThread>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_per_thread
