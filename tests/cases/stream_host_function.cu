// A host function in the producer's stream wakes the thread that launches the consumer, but it is
// queued before the producer.
// expect: error unordered-streams global A B

#include <future>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_host_function {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

void Wake(void* promise) { static_cast<std::promise<void>*>(promise)->set_value(); }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream producer;
  const Stream consumer;
  std::promise<void> promise;
  const std::future<void> woken = promise.get_future();
  Synchronize();

  if (!kFixed) CHECK_CUDA(cudaLaunchHostFunc(producer.get(), Wake, &promise));
  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  if (kFixed) CHECK_CUDA(cudaLaunchHostFunc(producer.get(), Wake, &promise));
  woken.wait();
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_host_function
