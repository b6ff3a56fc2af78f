// Each block takes memory from the device's heap, shares it between its warps and gives it back.
// The blocks come late in turn, so they get each other's memory, which is no race.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::device_heap {

constexpr int kBlocks = 3;
constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Swap(int* out) {
  __shared__ int* scratch;
#pragma unroll 1
  for (unsigned nap = 0; nap < 20 * blockIdx.x; ++nap) __nanosleep(500'000);
  if (threadIdx.x == 0) scratch = static_cast<int*>(malloc(kThreads * sizeof(int)));
  __syncthreads();
  scratch[threadIdx.x] = blockIdx.x * kThreads + threadIdx.x;  // [A]
  if (kFixed) __syncthreads();
  out[blockIdx.x * kThreads + threadIdx.x] = scratch[threadIdx.x ^ 32];  // [B]
  __syncthreads();
  if (threadIdx.x == 0) free(scratch);
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kBlocks * kThreads);
  Swap<kFixed><<<kBlocks, kThreads>>>(out.get());
  return out.Holds([](int i) { return i ^ 32; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::device_heap
