// A block waits for another's first signal, and reads what only the second publishes. It lingers in
// between, so the data is there. Each kernel comes from its wait to its delay in another way.
// expect: error unsynchronized-blocks global A B
// expect: error unsynchronized-blocks global A C
// expect: error unsynchronized-blocks global A D
// expect: error unsynchronized-blocks global A E

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/linger.cuh"
#include "tests/cases/signals.cuh"

namespace cases::delay_after_wait {

__device__ __forceinline__ void Produce(int* data, int* signals) {
  atomicAdd(signals, 1);
  for (int nap = 0; nap < 64; ++nap) __nanosleep(100'000);
  *data = 1;  // [A]
  __threadfence();
  atomicAdd(signals, 1);
}

__device__ __forceinline__ void Await(const volatile int* signals, int count) {
  for (Backoff backoff; *signals < count;) backoff.Pause();
}

__device__ __noinline__ void AwaitInCallee(const int* signals, int count) { Await(signals, count); }

__device__ __noinline__ void LingerInCallee() { Linger(); }

__global__ void PollsWithAnAtomic(int* data, int* signals, int count, int* out) {
  if (blockIdx.x == 0) return Produce(data, signals);
  for (Backoff backoff; atomicAdd(signals, 0) < count;) backoff.Pause();
  __threadfence();
  Linger();
  *out = *data;  // [B]
}

__global__ void ReturnsFromItsWait(int* data, int* signals, int count, int* out) {
  if (blockIdx.x == 0) return Produce(data, signals);
  AwaitInCallee(signals, count);
  Linger();
  __threadfence();
  *out = *data;  // [C]
}

__global__ void CallsItsDelay(int* data, int* signals, int count, int* out) {
  if (blockIdx.x == 0) return Produce(data, signals);
  Await(signals, count);
  LingerInCallee();
  __threadfence();
  *out = *data;  // [D]
}

// It waits only if it is to see both signals.
__global__ void LooksOnce(int* data, int* signals, int count, int* out) {
  if (blockIdx.x == 0) return Produce(data, signals);
  if (count == 2) Await(signals, count);
  const int seen = atomicAdd(signals, 0);
  __threadfence();
  Linger();
  *out = *data * (seen <= 2);  // [E]
}

template <bool kFixed>
bool Run() {
  bool is_right = true;
  for (const auto kernel : {PollsWithAnAtomic, ReturnsFromItsWait, CallsItsDelay, LooksOnce}) {
    const DeviceArray<int> data(1);
    const DeviceArray<int> signals(1);
    const DeviceArray<int> out(1);
    kernel<<<2, 1>>>(data.get(), signals.get(), kFixed ? 2 : 1, out.get());
    is_right &= out.HoldsOnly(1);
  }
  return is_right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::delay_after_wait
