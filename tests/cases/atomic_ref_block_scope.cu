// The writer releases at block scope to a reader in another block. The reader polls at device scope
// in both forms, since at block scope it might never see the flag.
// expect: error scope-too-narrow global A B
// expect: error scope-too-narrow global C D

#include <cuda/atomic>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::atomic_ref_block_scope {

template <bool kFixed>
__global__ void Pass(int* data, int* flag, int* out) {
  if (blockIdx.x == 0) {
    constexpr auto kScope = kFixed ? cuda::thread_scope_device : cuda::thread_scope_block;
    const cuda::atomic_ref<int, kScope> ready(*flag);
    *data = 1;                                       // [A]
    ready.fetch_add(1, cuda::memory_order_release);  // [C]
  } else {
    const cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
    Backoff backoff;
    while (ready.load(cuda::memory_order_acquire) == 0) {  // [D]
      backoff.Pause();
    }
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::atomic_ref_block_scope
