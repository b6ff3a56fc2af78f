// The flag is loaded with acquire order, but stored with relaxed order.
// expect: error missing-release global A B

#include <cuda/atomic>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::atomic_ref_relaxed_store {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  const cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 0) {
    *data = 1;  // [A]
    ready.store(1, kFixed ? cuda::memory_order_release : cuda::memory_order_relaxed);
  } else {
    for (Backoff backoff; ready.load(cuda::memory_order_acquire) == 0;) backoff.Pause();
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::atomic_ref_relaxed_store
