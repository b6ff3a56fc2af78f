// A missing barrier between two accesses that each lie two inlined calls deep.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::inlined_helpers {

constexpr int kThreads = 64;

__device__ __forceinline__ void Store(int* tile, int index, int value) {
  tile[index] = value;  // [A]
}

__device__ __forceinline__ int Load(const int* tile, int index) {
  return tile[index];  // [B]
}

__device__ __forceinline__ void StoreOwn(int* tile, int value) { Store(tile, threadIdx.x, value); }

__device__ __forceinline__ int LoadMirrored(const int* tile) {
  return Load(tile, kThreads - 1 - threadIdx.x);
}

template <bool kFixed>
__global__ void Reverse(const int* in, int* out) {
  __shared__ int tile[kThreads];
  StoreOwn(tile, in[threadIdx.x]);
  if (kFixed) __syncthreads();
  out[threadIdx.x] = LoadMirrored(tile);
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  Reverse<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return kThreads - 1 - i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::inlined_helpers
