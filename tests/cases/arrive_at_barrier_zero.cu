// Barrier 0 serves both __syncthreads and a hand-over, whose index is known only at run time. The
// producer arrives before it has written.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::arrive_at_barrier_zero {

constexpr int kThreads = 64;

__device__ __forceinline__ void Arrive(int barrier) {
  asm volatile("bar.arrive %0, 64;" ::"r"(barrier) : "memory");
}

template <bool kFixed>
__global__ void Pass(int* out, int barrier) {
  __shared__ int tile[kThreads];
  __shared__ int mailbox[32];
  const int t = threadIdx.x;
  tile[t] = t;
  __syncthreads();
  const int mirrored = tile[kThreads - 1 - t];
  if (t < 32) {
    if constexpr (!kFixed) Arrive(barrier);
    mailbox[t] = mirrored;  // [A]
    if constexpr (kFixed) Arrive(barrier);
  } else {
    asm volatile("bar.sync %0, 64;" ::"r"(barrier) : "memory");
    out[t - 32] = mailbox[t - 32];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(32);
  Pass<kFixed><<<1, kThreads>>>(out.get(), 0);
  return out.Holds([](int i) { return kThreads - 1 - i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::arrive_at_barrier_zero
