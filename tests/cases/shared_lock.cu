// One lane of each warp takes a lock in shared memory, and gives it back with no fence.
// expect: error missing-release shared A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::shared_lock {

constexpr int kWarps = 4;

template <bool kFixed>
__global__ void Add(int* out) {
  __shared__ int lock;
  __shared__ int total;
  if (threadIdx.x == 0) {
    lock = 0;
    total = 0;
  }
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    Lock(&lock);
    __threadfence_block();
    total += threadIdx.x / 32 + 1;  // [A]
    if constexpr (kFixed) __threadfence_block();
    Unlock(&lock);
  }
  __syncthreads();
  if (threadIdx.x == 0) *out = total;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(1);
  Add<kFixed><<<1, kWarps * 32>>>(out.get());
  return out.HoldsOnly(kWarps * (kWarps + 1) / 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::shared_lock
