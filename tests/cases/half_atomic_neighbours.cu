// Two warps add to the two halves of the same words. Each 16-bit atomic covers its neighbour too,
// which is no race, but the second warp may start before the first has zeroed the words.
// expect: error plain-vs-atomic global A B

#include <cuda_fp16.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::half_atomic_neighbours {

constexpr int kWords = 32;
constexpr unsigned kOneAndTwo = 0x4000'3c00;

template <bool kFixed>
__global__ void Add(unsigned* words) {
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  if (threadIdx.x < 32) {
    words[lane] = 0;  // [A]
  }
  if constexpr (kFixed) __syncthreads();
  __half* const halves = reinterpret_cast<__half*>(words);
  atomicAdd(&halves[2 * lane + warp], __int2half_rn(warp + 1));  // [B]
}

template <bool kFixed>
bool Run() {
  const auto words = Iota<unsigned>(kWords);
  Add<kFixed><<<1, 64>>>(words.get());
  return words.HoldsOnly(kOneAndTwo);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::half_atomic_neighbours
