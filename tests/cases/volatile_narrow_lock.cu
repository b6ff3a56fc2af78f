// Blocks update a volatile total under a lock whose fences have block scope.
// expect: warning volatile-data global A A

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::volatile_narrow_lock {

template <bool kFixed>
__device__ __forceinline__ void Fence() {
  if constexpr (kFixed) {
    __threadfence();
  } else {
    __threadfence_block();
  }
}

template <bool kFixed>
__global__ void Add(int* lock, int* totals) {
  volatile int* total = totals;
  Lock(lock);
  Fence<kFixed>();
  *total = *total + blockIdx.x + 1;  // [A]
  Fence<kFixed>();
  Unlock(lock);
}

template <bool kFixed>
bool Run() {
  return Accumulates(Add<kFixed>, 4, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::volatile_narrow_lock
