// One store instruction, in a function that is not inlined, writes both shared and global memory.
// The other warp reads both with no barrier.
// expect: error missing-barrier shared A B
// expect: error missing-barrier global A C

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::generic_pointer {

constexpr int kThreads = 64;

__device__ __noinline__ void Put(int* where, int value) {
  *where = value;  // [A]
}

template <bool kFixed>
__global__ void Exchange(int* scratch, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  Put(&tile[t], t);
  Put(&scratch[t], 2 * t);
  if (kFixed) __syncthreads();
  const int from_shared = tile[t ^ 32];     // [B]
  const int from_global = scratch[t ^ 32];  // [C]
  out[t] = from_shared + from_global;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> scratch(kThreads);
  const DeviceArray<int> out(kThreads);
  Exchange<kFixed><<<1, kThreads>>>(scratch.get(), out.get());
  return out.Holds([](int i) { return 3 * (i ^ 32); });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::generic_pointer
