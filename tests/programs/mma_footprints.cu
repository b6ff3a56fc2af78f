// Lets the GPU tell which granules a wgmma reads in each layout, and which warp reads those of A.
// Then each warp writes its own with no barrier, and all others are overwritten in flight. The racy
// form overwrites the last granule that is read, too.
// expect: error missing-wait shared A B
// needs: sm_90a

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/wgmma.cuh"

#define MULTIPLY_EITHER_WAY(sums, a, b, transposed)                                               \
  asm volatile(                                                                                   \
      "wgmma.fence.sync.aligned;"                                                                 \
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %5, 1, 1, 1, %6, " \
      "%6;"                                                                                       \
      "wgmma.commit_group.sync.aligned;"                                                          \
      : "+f"((sums).x), "+f"((sums).y), "+f"((sums).z), "+f"((sums).w)                            \
      : "l"(a), "l"(b), "n"(transposed)                                                           \
      : "memory")

namespace cases::mma_footprints {

// The room of each operand, in granules of 16 bytes.
constexpr int kRoom = 512;
constexpr int kProbingBlocks = 64;

// `kMode` is the descriptor's code for the swizzle. The strides leave gaps, and the start is inside
// a swizzled row where it can be.
template <int kMode, int kTransposed>
__device__ __forceinline__ unsigned long long Layout(const uint4* room) {
  constexpr int kStart = kTransposed == 0 && (kMode == 1 || kMode == 2) ? 2 : 0;
  return Descriptor(&room[kStart].x, kMode == 0 ? 512 : 2048, 1024) | 1ULL * kMode << 62;
}

__device__ __forceinline__ void Set(uint4& granule, unsigned value) {
  granule = {value, value, value, value};
}

__device__ __forceinline__ void PassToAsyncProxy() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Sets a bit for each warp whose result depends on a granule: A's room, and then B's.
template <int kMode, int kTransposed>
__global__ void Probe(int* readers) {
  __shared__ alignas(1024) uint4 rooms[2 * kRoom];
  constexpr int kEach = 2 * kRoom / kProbingBlocks;
  const int first = blockIdx.x * kEach;
  for (int i = threadIdx.x; i < 2 * kRoom; i += kWarpgroup) {
    Set(rooms[i], i / kRoom == first / kRoom ? 0 : kOnes);
  }
  for (int granule = first; granule < first + kEach; ++granule) {
    __syncthreads();
    if (threadIdx.x == 0 && granule != first) Set(rooms[granule - 1], 0);
    if (threadIdx.x == 0) Set(rooms[granule], kOnes);
    PassToAsyncProxy();
    __syncthreads();
    float4 sums = {};
    MULTIPLY_EITHER_WAY(sums, (Layout<kMode, kTransposed>(rooms)),
                        (Layout<kMode, kTransposed>(rooms + kRoom)), kTransposed);
    WaitForProducts(sums);
    if (Mean(sums) != 0) atomicOr(&readers[granule], 1 << threadIdx.x / 32);
  }
}

template <int kMode, int kTransposed, bool kFixed>
__global__ void Multiply(const int* readers, float* out) {
  __shared__ alignas(1024) uint4 rooms[2 * kRoom];
  const int t = threadIdx.x;
  int last = kRoom - 1;
  while (last > 0 && readers[last] == 0) --last;
  for (int i = kRoom + t; i < 2 * kRoom; i += kWarpgroup) Set(rooms[i], kOnes);
  PassToAsyncProxy();
  __syncthreads();
  for (int i = t % 32; i < kRoom; i += 32) {
    if (readers[i] == 1 << t / 32) Set(rooms[i], kOnes);
  }
  PassToAsyncProxy();
  __syncwarp();
  float4 sums = {};
  const unsigned long long a = Layout<kMode, kTransposed>(rooms);
  const unsigned long long b = Layout<kMode, kTransposed>(rooms + kRoom);
  MULTIPLY_EITHER_WAY(sums, a, b, kTransposed);  // [A]
#pragma unroll
  for (int i = t; i < t + 2 * kRoom; i += kWarpgroup) {
    if (readers[i] == 0) Set(rooms[i], kTwos);
  }
  if (!kFixed && t == kWarpgroup - 1) rooms[last].x = kOnes;  // [B]
  WaitForProducts(sums);
  out[t] = Mean(sums);
}

template <int kMode, int kTransposed, bool kFixed>
bool TryLayout() {
  const DeviceArray<int> readers(2 * kRoom);
  const DeviceArray<float> out(kWarpgroup);
  Probe<kMode, kTransposed><<<kProbingBlocks, kWarpgroup>>>(readers.get());
  Multiply<kMode, kTransposed, kFixed><<<1, kWarpgroup>>>(readers.get(), out.get());
  return out.HoldsOnly(kDepth);
}

template <bool kFixed, int... kModes>
bool TryLayouts() {
  return ((TryLayout<kModes, 0, kFixed>() && TryLayout<kModes, 1, kFixed>()) && ...);
}

const Case kCase(__FILE__, TryLayouts<false, 0, 1, 2, 3>, TryLayouts<true, 0, 1, 2, 3>);

}  // namespace cases::mma_footprints
