// Thread 0 waits for the flag and acquires, but no barrier holds the rest of its block until then.
// expect: error missing-barrier global A B

#include <unistd.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::acquire_without_barrier {

constexpr int kThreads = 64;

// A read that came before the acquire would show no protocol at all. The host makes it come after,
// because any way to do so within the kernel would be a protocol of its own.
struct Schedule {
  volatile int acquired;
  volatile int may_read;
};

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out, Schedule* schedule) {
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      Signal(flag);
    }
    return;
  }
  if (threadIdx.x == 0) {
    WaitFor(flag);
    __threadfence();
    schedule->acquired = 1;
  }
  if constexpr (kFixed) __syncthreads();
  for (Backoff backoff; schedule->may_read == 0;) backoff.Pause();
  out[t] = data[t];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> flag(1);
  const DeviceArray<int> out(kThreads);
  Schedule* schedule = nullptr;
  CHECK_CUDA(cudaMallocHost(&schedule, sizeof(Schedule)));
  schedule->acquired = 0;
  schedule->may_read = 0;
  Pass<kFixed><<<2, kThreads>>>(data.get(), flag.get(), out.get(), schedule);
  for (int naps = 0; schedule->acquired == 0 && naps < 100'000; ++naps) usleep(100);
  schedule->may_read = 1;
  const bool right = out.Holds([](int i) { return i + 1; });
  CHECK_CUDA(cudaFreeHost(schedule));
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::acquire_without_barrier
