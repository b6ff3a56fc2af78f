// A launch-completion event fires once a kernel's blocks have begun. It orders what came before
// that kernel, and not the kernel itself.
// expect: error unordered-streams global A B
// needs: sm_90

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_launch_completion_event {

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
  const DeviceArray<int> other(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream producer;
  const Stream consumer;
  const Event begun;
  Synchronize();

  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeLaunchCompletionEvent;
  attribute.val.launchCompletionEvent = {begun.get(), 0};
  const cudaLaunchConfig_t config = {dim3(1), dim3(kThreads), 0, producer.get(), &attribute, 1};
  if constexpr (kFixed) Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  CHECK_CUDA(cudaLaunchKernelEx(&config, Produce, kFixed ? other.get() : data.get()));
  consumer.Wait(begun);
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_launch_completion_event
