// A programmatic event fires at a kernel's trigger. A kernel that waits for the event still needs
// its dependency wait.
// expect: error missing-dependency-wait global A B
// needs: sm_90

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::dependent_event {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  cudaTriggerProgrammaticLaunchCompletion();
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

template <bool kFixed>
__global__ void Consume(const int* data, int* out) {
  if constexpr (kFixed) cudaGridDependencySynchronize();
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream producer;
  const Stream consumer;
  const Event triggered;
  Synchronize();

  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeProgrammaticEvent;
  attribute.val.programmaticEvent = {triggered.get(), 0, 0};
  const cudaLaunchConfig_t config = {dim3(1), dim3(kThreads), 0, producer.get(), &attribute, 1};
  CHECK_CUDA(cudaLaunchKernelEx(&config, Produce, data.get()));
  consumer.Wait(triggered);
  Consume<kFixed><<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::dependent_event
