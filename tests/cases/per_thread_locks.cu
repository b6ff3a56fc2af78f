// Each thread locks the bucket that it updates, against lanes of its own warp as well as against
// other blocks, and unlocks it with no fence.
// expect: error missing-release global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::per_thread_locks {

constexpr int kBlocks = 2;
constexpr int kThreads = 32;
constexpr int kBuckets = 16;

template <bool kFixed>
__global__ void Insert(int* locks, int* sizes) {
  const int bucket = threadIdx.x % kBuckets;
  // A lane unlocks before it leaves the loop, so it never waits for the others with a lock held.
  Backoff backoff;
  for (bool inserted = false; !inserted; backoff.Pause()) {
    inserted = atomicCAS(&locks[bucket], 0, 1) == 0;
    if (inserted) {
      __threadfence();
      sizes[bucket] += 1;  // [A]
      if constexpr (kFixed) __threadfence();
      Unlock(&locks[bucket]);
    }
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> locks(kBuckets);
  const DeviceArray<int> sizes(kBuckets);
  Insert<kFixed><<<kBlocks, kThreads>>>(locks.get(), sizes.get());
  return sizes.HoldsOnly(kBlocks * kThreads / kBuckets);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::per_thread_locks
