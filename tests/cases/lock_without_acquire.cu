// A thread enters its critical section with no fence after taking the lock.
// expect: warning missing-acquire global A A

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::lock_without_acquire {

template <bool kFixed>
__global__ void Add(int* lock, int* total) {
  Lock(lock);
  if constexpr (kFixed) __threadfence();
  *total += blockIdx.x + 1;  // [A]
  __threadfence();
  Unlock(lock);
}

template <bool kFixed>
bool Run() {
  return Accumulates(Add<kFixed>, 4, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::lock_without_acquire
