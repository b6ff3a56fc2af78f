// The consumer waits for each batch, but the producer refills the buffer without waiting for the
// consumer.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_buffer_reuse {

constexpr int kThreads = 32;

__global__ void Fill(int* data, int value) {
  data[threadIdx.x] = value;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> buffer(kThreads);
  const DeviceArray<int> out(2 * kThreads);
  const Stream producer;
  const Stream consumer;
  Synchronize();

  for (int batch = 0; batch < 2; ++batch) {
    if (kFixed) producer.Follow(consumer);
    Fill<<<1, kThreads, 0, producer.get()>>>(buffer.get(), batch + 1);
    consumer.Follow(producer);
    Consume<<<1, kThreads, 0, consumer.get()>>>(buffer.get(), out.get() + batch * kThreads);
  }
  return out.Holds([](int i) { return i / kThreads + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_buffer_reuse
