// One stream hands its result to another through a flag that a kernel polls, or that a wait-value
// waits for. The waits are issued first. The racy form sets the flags before it produces.
// expect: error unordered-streams global A B
// expect: error unordered-streams global A C

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::flag_between_streams {

constexpr int kThreads = 32;
constexpr long long kPatience = 20'000'000'000;  // Cycles.

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Signal(volatile int* flag) { *flag = 1; }

__global__ void Await(const volatile int* flag) {
  for (const long long start = clock64(); *flag == 0 && clock64() - start < kPatience;) {
    __nanosleep(10'000);
  }
}

__global__ void ConsumeAfterPoll(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

__global__ void ConsumeAfterWaitValue(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [C]
}

// Loading a kernel lazily would wait for the running ones.
template <typename... Kernels>
void Load(Kernels... kernels) {
  cudaFuncAttributes attributes;
  (CHECK_CUDA(cudaFuncGetAttributes(&attributes, kernels)), ...);
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(2 * kThreads);
  const DeviceArray<int> flag(1);
  const Stream producer;
  const Stream poller;
  const Stream waiter;
  Load(Produce, Signal, Await, ConsumeAfterPoll, ConsumeAfterWaitValue);
  Signal<<<1, 1>>>(data.get());
  Synchronize();

  Await<<<1, 1, 0, poller.get()>>>(flag.get());
  ConsumeAfterPoll<<<1, kThreads, 0, poller.get()>>>(data.get(), out.get());
  CHECK_DRIVER(cuStreamWaitValue32, waiter.get(), reinterpret_cast<CUdeviceptr>(flag.get()), 1,
               CU_STREAM_WAIT_VALUE_EQ);
  ConsumeAfterWaitValue<<<1, kThreads, 0, waiter.get()>>>(data.get(), out.get() + kThreads);
  if (!kFixed) Signal<<<1, 1, 0, producer.get()>>>(flag.get());
  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  if (kFixed) Signal<<<1, 1, 0, producer.get()>>>(flag.get());
  return out.Holds([](int i) { return i % kThreads + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::flag_between_streams
