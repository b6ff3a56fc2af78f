// A dependent launch refills a buffer before its wait, while the previous kernel, which triggers
// early, may still read it.
// expect: error missing-dependency-wait global A B
// needs: sm_90

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::dependent_write_before_wait {

constexpr int kThreads = 32;

__global__ void Consume(const int* buffer, int* out) {
  cudaTriggerProgrammaticLaunchCompletion();
  out[threadIdx.x] = buffer[threadIdx.x];  // [A]
}

template <bool kFixed>
__global__ void Refill(const int* next, int* buffer) {
  const int value = next[threadIdx.x];
  if constexpr (kFixed) cudaGridDependencySynchronize();
  buffer[threadIdx.x] = value;  // [B]
  if constexpr (!kFixed) cudaGridDependencySynchronize();
}

template <bool kFixed>
bool Run() {
  const auto buffer = Iota(kThreads);
  const DeviceArray<int> next(kThreads, [](int) { return -1; });
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  Consume<<<1, kThreads, 0, stream.get()>>>(buffer.get(), out.get());
  LaunchDependent(Refill<kFixed>, kThreads, stream, next.get(), buffer.get());
  return out.Holds([](int i) { return i; }) && buffer.HoldsOnly(-1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::dependent_write_before_wait
