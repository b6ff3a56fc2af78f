// Destroying a stream does not wait for its work, and the next stream does not inherit that work
// even if it gets the same handle. An event outlives its stream.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_destroyed {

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
  const Event produced;
  Synchronize();

  {
    const Stream producer;
    Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
    producer.Record(produced);
  }
  const Stream consumer;
  if (kFixed) consumer.Wait(produced);
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_destroyed
