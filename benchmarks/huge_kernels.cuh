// Ways to read or write a huge array, which differ in the shadow that they need.

#ifndef WARPSAN_BENCHMARKS_HUGE_KERNELS_CUH_
#define WARPSAN_BENCHMARKS_HUGE_KERNELS_CUH_

#include <cooperative_groups.h>
#include <cuda_pipeline_primitives.h>

#include <cstddef>
#include <cstdint>
#include <cuda/barrier>

#include "benchmarks/workload.h"

namespace benchmarks {

inline constexpr int kResidentBlocks = 1024;
inline constexpr size_t kGridThreads = size_t{kResidentBlocks} * kThreads;

__device__ inline size_t GridThread() { return size_t{blockIdx.x} * kThreads + threadIdx.x; }

// A permutation of the 32-bit numbers.
__device__ inline uint32_t Mix(uint32_t value) {
  value = (value ^ value >> 15) * 0x9E3779B1U;
  value = (value ^ value >> 13) * 0x85EBCA6BU;
  return value ^ value >> 16;
}

namespace {

__device__ uint32_t Sum(uint4 words) { return words.x + words.y + words.z + words.w; }

__device__ uint32_t tickets = 0;
__device__ uint32_t handed_over = 0;

// The last block to end reads what the first has written, as in a reduction.
__device__ void HandOver(const uint32_t* first) {
  __threadfence();
  __syncthreads();
  if (threadIdx.x != 0 || atomicInc(&tickets, gridDim.x - 1) != gridDim.x - 1) return;
  __threadfence();
  handed_over = *first;
}

// Each of these has kResidentBlocks, and leaves the sum of `count` vectors in parts.

template <bool kFences>
__global__ void SumAll(const uint4* in, size_t count, uint32_t* sums) {
  uint32_t sum = 0;
  for (size_t i = GridThread(); i < count; i += kGridThreads) sum += Sum(in[i]);
  sums[GridThread()] = sum;
  if constexpr (kFences) HandOver(sums);
}

// The step has no factor in common with a power of ten, so it reads each word once.
__global__ void SumScattered(const uint4* in, size_t count, uint32_t* sums) {
  constexpr size_t kStep = 1'618'033'989;
  const auto* words = reinterpret_cast<const uint32_t*>(in);
  uint32_t sum = 0;
  for (size_t i = GridThread(); i < 4 * count; i += kGridThreads) {
    sum += words[i * kStep % (4 * count)];
  }
  sums[GridThread()] = sum;
}

__global__ void SumStencil(const uint4* in, size_t count, uint32_t* sums) {
  uint32_t sum = 0;
  for (size_t i = GridThread(); i < count; i += kGridThreads) {
    sum += Sum(in[i == 0 ? count - 1 : i - 1]) + Sum(in[i]) - Sum(in[i == count - 1 ? 0 : i + 1]);
  }
  sums[GridThread()] = sum;
}

constexpr int kTileVectors = 5 * kThreads;

__device__ uint32_t SumOwn(const uint4* tile) {
  uint32_t sum = 0;
  for (uint32_t i = threadIdx.x; i < kTileVectors; i += kThreads) sum += Sum(tile[i]);
  return sum;
}

__global__ void SumCopies(const uint4* in, size_t count, uint32_t* sums) {
  __shared__ uint4 tile[kTileVectors];
  uint32_t sum = 0;
  for (size_t t = blockIdx.x; t < count / kTileVectors; t += kResidentBlocks) {
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < kTileVectors; i += kThreads) {
      __pipeline_memcpy_async(&tile[i], &in[t * kTileVectors + i], sizeof(uint4));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    sum += SumOwn(tile);
  }
  sums[GridThread()] = sum;
}

__global__ void SumBulkCopies(const uint4* in, size_t count, uint32_t* sums) {
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  __shared__ uint4 tile[kTileVectors];
  // A shared variable cannot have a constructor.
  alignas(Barrier) __shared__ std::byte storage[sizeof(Barrier)];
  auto& full = *reinterpret_cast<Barrier*>(storage);
  if (threadIdx.x == 0) init(&full, kThreads);
  uint32_t sum = 0;
  for (size_t t = blockIdx.x; t < count / kTileVectors; t += kResidentBlocks) {
    __syncthreads();
    cuda::memcpy_async(cooperative_groups::this_thread_block(), tile, &in[t * kTileVectors],
                       cuda::aligned_size_t<sizeof(uint4)>(sizeof(tile)), full);
    full.arrive_and_wait();
    sum += SumOwn(tile);
  }
  sums[GridThread()] = sum;
}

// Each of these has kResidentBlocks too, and gives each of `count` words the Mix of its index.

template <bool kFences>
__global__ void WriteAll(uint32_t* out, size_t count) {
  for (size_t i = GridThread(); i < count; i += kGridThreads) out[i] = Mix(i);
  if constexpr (kFences) HandOver(out);
}

// A warp writes half of each of two lines, as in a block of 16 x 16 threads.
__global__ void WriteTiles(uint32_t* out, size_t count) {
  for (size_t i = GridThread(); i < count; i += kGridThreads) {
    const size_t index = i / 64 * 64 + i % 16 + i / 16 % 2 * 32 + i / 32 % 2 * 16;
    out[index] = Mix(index);
  }
}

__global__ void WriteHalves(uint32_t* out, size_t count) {
  for (size_t i = GridThread(); i < 2 * count; i += kGridThreads) {
    reinterpret_cast<uint16_t*>(out)[i] = Mix(i / 2) >> i % 2 * 16;
  }
}

}  // namespace
}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_HUGE_KERNELS_CUH_
