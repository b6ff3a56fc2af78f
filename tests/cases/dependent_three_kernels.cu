// The third kernel reads the first one's output before its wait. That is safe only if the second
// kernel waits before it triggers, and it triggers first.
// expect: error missing-dependency-wait global A B
// needs: sm_90

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::dependent_three_kernels {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  cudaTriggerProgrammaticLaunchCompletion();
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

template <bool kFixed>
__global__ void Scale(const int* factors, const int* data, int* scaled) {
  const int factor = factors[threadIdx.x];
  if constexpr (!kFixed) cudaTriggerProgrammaticLaunchCompletion();
  cudaGridDependencySynchronize();
  if constexpr (kFixed) cudaTriggerProgrammaticLaunchCompletion();
  scaled[threadIdx.x] = factor * data[threadIdx.x];
}

__global__ void AddResidual(const int* data, const int* scaled, int* out) {
  const int residual = data[threadIdx.x];  // [B]
  cudaGridDependencySynchronize();
  out[threadIdx.x] = scaled[threadIdx.x] + residual;
}

template <bool kFixed>
bool Run() {
  const auto factors = Iota(kThreads);
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> scaled(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  Produce<<<1, kThreads, 0, stream.get()>>>(data.get());
  LaunchDependent(Scale<kFixed>, kThreads, stream, factors.get(), data.get(), scaled.get());
  LaunchDependent(AddResidual, kThreads, stream, data.get(), scaled.get(), out.get());
  return out.Holds([](int i) { return (i + 1) * (i + 1); });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::dependent_three_kernels
