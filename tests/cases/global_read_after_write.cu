// Two warps of a block exchange values through global memory with no barrier.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::global_read_after_write {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Exchange(int* scratch, int* out) {
  const int t = threadIdx.x;
  scratch[t] = t + 1;  // [A]
  if (kFixed) __syncthreads();
  out[t] = scratch[t ^ 32];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> scratch(kThreads);
  const DeviceArray<int> out(kThreads);
  Exchange<kFixed><<<1, kThreads>>>(scratch.get(), out.get());
  return out.Holds([](int i) { return (i ^ 32) + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::global_read_after_write
