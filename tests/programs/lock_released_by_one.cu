// Two threads take a lock, and only the first fences before it gives the lock back. The second
// usually comes later, which hides that.
// expect: error missing-release global A A

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::lock_released_by_one {

template <bool kFixed>
__global__ void Add(int* lock, int* total) {
  if (blockIdx.x != 0) __nanosleep(100'000);
  Lock(lock);
  __threadfence();
  *total += blockIdx.x + 1;  // [A]
  if (kFixed || blockIdx.x == 0) __threadfence();
  Unlock(lock);
}

template <bool kFixed>
bool Run() {
  return Accumulates(Add<kFixed>, 2, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::lock_released_by_one
