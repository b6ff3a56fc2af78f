// Random numbers for a kernel, with no access to memory.

#ifndef WARPSAN_BENCHMARKS_IRREGULAR_SCRAMBLE_CUH_
#define WARPSAN_BENCHMARKS_IRREGULAR_SCRAMBLE_CUH_

namespace benchmarks {

// Close values give unrelated results.
__device__ inline unsigned Scramble(unsigned value) {
  constexpr unsigned kMultiplier = 0x45D9F3B;
  value = (value ^ value >> 16) * kMultiplier;
  value = (value ^ value >> 16) * kMultiplier;
  return value ^ value >> 16;
}

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_IRREGULAR_SCRAMBLE_CUH_
