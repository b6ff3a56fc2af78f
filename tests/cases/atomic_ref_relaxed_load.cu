// Each lane counts itself with release order, but the readers load the count with relaxed order.
// expect: warning missing-acquire global A B

#include <cuda/atomic>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::atomic_ref_relaxed_load {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> written(*flag);
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    written.fetch_add(1, cuda::memory_order_release);
  } else {
    constexpr auto kOrder = kFixed ? cuda::memory_order_acquire : cuda::memory_order_relaxed;
    for (Backoff backoff; written.load(kOrder) < kThreads;) backoff.Pause();
    out[t] = data[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, kThreads);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::atomic_ref_relaxed_load
