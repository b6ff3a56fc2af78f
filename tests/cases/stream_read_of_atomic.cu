// One stream reads counters with plain loads while another adds to them.
// expect: warning plain-vs-atomic global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_read_of_atomic {

constexpr int kThreads = 32;

__global__ void Count(int* counters) {
  atomicAdd(&counters[threadIdx.x], 1);  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> counters(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream producer;
  const Stream consumer;
  Synchronize();

  Count<<<1, kThreads, 0, producer.get()>>>(counters.get());
  if (kFixed) consumer.Follow(producer);
  Consume<<<1, kThreads, 0, consumer.get()>>>(counters.get(), out.get());
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_read_of_atomic
