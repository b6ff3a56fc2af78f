// A third stream records the event again before the consumer waits, and a wait sees only the latest
// record. The fix waits first: a later record takes nothing back.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_event_recorded_again {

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
  const Stream producer;
  const Stream consumer;
  const Stream other;
  const Event event;
  Synchronize();

  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  producer.Record(event);
  if (kFixed) consumer.Wait(event);
  other.Record(event);
  if (!kFixed) consumer.Wait(event);
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_event_recorded_again
