// A fence before the trigger releases a write to the dependent's start, so that needs no wait.
// expect: error missing-dependency-wait global A B
// needs: sm_90

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::dependent_released_write {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
  if constexpr (kFixed) __threadfence();
  cudaTriggerProgrammaticLaunchCompletion();
  if constexpr (!kFixed) __threadfence();
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  Produce<kFixed><<<1, kThreads, 0, stream.get()>>>(data.get());
  LaunchDependent(Consume, kThreads, stream, data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::dependent_released_write
