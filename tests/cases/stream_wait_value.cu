// The consumer's stream waits for a word that the producer's stream writes, but the write is queued
// before the producer.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_wait_value {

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
  const DeviceArray<unsigned> flag(1);
  const auto address = reinterpret_cast<CUdeviceptr>(flag.get());
  const Stream producer;
  const Stream consumer;
  Synchronize();

  // The write is issued before the wait, or loading a kernel might wait for ever.
  if (!kFixed) CHECK_DRIVER(cuStreamWriteValue32, producer.get(), address, 1, 0);
  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  if (kFixed) CHECK_DRIVER(cuStreamWriteValue32, producer.get(), address, 1, 0);
  CHECK_DRIVER(cuStreamWaitValue32, consumer.get(), address, 1, CU_STREAM_WAIT_VALUE_GEQ);
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_wait_value
