// Two blocking streams are each ordered with the legacy default stream, but not with one another.
// The fix launches an unrelated kernel on the legacy stream in between.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_legacy_between {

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
  const Stream producer(cudaStreamDefault);
  const Stream consumer(cudaStreamDefault);

  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  if (kFixed) Fill<<<1, kThreads>>>(unrelated.get(), 7);
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_legacy_between
