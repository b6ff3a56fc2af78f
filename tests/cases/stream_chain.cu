// The consumer follows the producer only by way of a third stream, and the first link is missing.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_chain {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

__global__ void Fill(int* data, int value) { data[threadIdx.x] = value; }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> unrelated(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream producer;
  const Stream middle;
  const Stream consumer;
  Synchronize();

  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  if (kFixed) middle.Follow(producer);
  Fill<<<1, kThreads, 0, middle.get()>>>(unrelated.get(), 7);
  consumer.Follow(middle);
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_chain
