// The block of the first slice of a split-K product zeroes the output, while those of the other
// slices may already add to it. The fix makes them wait at a semaphore.
// expect: error plain-vs-atomic global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::split_k_zeroing {

template <bool kFixed>
__global__ void AddSlice(int* zeroed, int* out) {
  const int t = threadIdx.x;
  const int slice = blockIdx.x;
  if (slice == 0) {
    out[t] = 0;  // [A]
  }
  if constexpr (kFixed) {
    __syncthreads();
    if (threadIdx.x == 0 && slice == 0) {
      __threadfence();
      Signal(zeroed);
    } else if (threadIdx.x == 0) {
      WaitFor(zeroed);
      __threadfence();
    }
    __syncthreads();
  }
  atomicAdd(&out[t], slice + 1);  // [B]
}

template <bool kFixed>
bool Run() {
  return Accumulates(AddSlice<kFixed>, 4, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::split_k_zeroing
