// The smallest wgmma: 64 x 16 halves times 16 x 8, both from shared memory. The cases fill each
// operand with one value, so a result does not depend on the layout.

#ifndef WARPSAN_TESTS_CASES_WGMMA_CUH_
#define WARPSAN_TESTS_CASES_WGMMA_CUH_

#include "tests/cases/device_array.h"
#include "tests/cases/mbarrier.cuh"

// Adds a product to `sums`, as a group of its own. A macro, so that a report names the line of the
// case.
#define MULTIPLY_ASYNC(sums, a_descriptor, b_descriptor)                                           \
  asm volatile(                                                                                    \
      "wgmma.fence.sync.aligned;"                                                                  \
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, 0, 0;" \
      "wgmma.commit_group.sync.aligned;"                                                           \
      : "+f"((sums).x), "+f"((sums).y), "+f"((sums).z), "+f"((sums).w)                             \
      : "l"(a_descriptor), "l"(b_descriptor)                                                       \
      : "memory")

namespace cases {

constexpr int kWarpgroup = 128;
constexpr int kDepth = 16;

// A word is two halves.
constexpr int kWordsOfA = 64 * kDepth / 2;
constexpr int kWordsOfB = 8 * kDepth / 2;
constexpr unsigned kOnes = 0x3c00'3c00;
constexpr unsigned kTwos = 0x4000'4000;

// `along` and `down` are the bytes between core matrices of 8 rows by 16 bytes.
__device__ __forceinline__ unsigned long long Descriptor(const unsigned* operand,
                                                         unsigned long long along,
                                                         unsigned long long down) {
  return (SharedAddress(operand) & 0x3ffff) >> 4 | (along >> 4) << 16 | (down >> 4) << 32;
}

// An operand with no gaps, aligned to 128.
__device__ __forceinline__ unsigned long long Dense(const unsigned* operand) {
  return Descriptor(operand, 128, 256);
}

// The first 32 bytes of rows of 128, aligned to 1,024. Chunk c of row r, 16 bytes, is stored in
// place c ^ (r % 8).
__device__ __forceinline__ unsigned long long Swizzled(const unsigned* operand) {
  return Descriptor(operand, 16, 1024) | 1ULL << 62;
}

// Called by a whole block.
__device__ __forceinline__ void Fill(unsigned* operand, int words, unsigned value) {
  for (int i = threadIdx.x; i < words; i += blockDim.x) operand[i] = value;
}

__device__ __forceinline__ void WaitForAllButLastProduct() {
  asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
}

__device__ __forceinline__ void WaitForProducts(float4& sums) {
  asm volatile("wgmma.wait_group.sync.aligned 0;"
               : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)::"memory");
}

__device__ __forceinline__ float Mean(const float4& sums) {
  return (sums.x + sums.y + sums.z + sums.w) / 4;
}

// The kernel is one block, and each thread stores the mean of its sums.
inline bool Multiplies(void (*kernel)(float* out), int warpgroups, float expected) {
  const DeviceArray<float> out(warpgroups * kWarpgroup);
  kernel<<<1, warpgroups * kWarpgroup>>>(out.get());
  return out.HoldsOnly(expected);
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_WGMMA_CUH_
