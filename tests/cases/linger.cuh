// For a race that must go one way, as when the other would fault.

#ifndef WARPSAN_TESTS_CASES_LINGER_CUH_
#define WARPSAN_TESTS_CASES_LINGER_CUH_

namespace cases {

// Stays behind the other warps for about 0.1 s, and orders nothing. It counts naps, because a
// deadline could pass while the whole kernel stands still.
__device__ __forceinline__ void Linger() {
#pragma unroll 1
  for (int nap = 0; nap < 200; ++nap) asm volatile("nanosleep.u32 500000;" ::: "memory");
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_LINGER_CUH_
