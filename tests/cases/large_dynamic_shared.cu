// A missing barrier in the last words of the most shared memory that a block can have, which is
// over 48 KB on every supported GPU.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::large_dynamic_shared {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Reverse(int words, int* out) {
  extern __shared__ int pool[];
  const int t = threadIdx.x;
  pool[words - kThreads + t] = t;  // [A]
  if (kFixed) __syncthreads();
  out[t] = pool[words - 1 - t];  // [B]
}

template <bool kFixed>
bool Run() {
  int bytes = 0;
  CHECK_CUDA(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  CHECK_CUDA(
      cudaFuncSetAttribute(Reverse<kFixed>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  const DeviceArray<int> out(kThreads);
  Reverse<kFixed><<<1, kThreads, bytes>>>(bytes / sizeof(int), out.get());
  return out.Holds([](int i) { return kThreads - 1 - i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::large_dynamic_shared
