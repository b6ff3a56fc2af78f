// Every thread that finds a match stores its own index. In the fix the stores are just as
// unordered, between lanes, warps and blocks, but all of them store 1.
// expect: error unsynchronized-blocks global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::same_value {

constexpr int kBlocks = 2;
constexpr int kThreads = 64;

template <bool kFixed>
__global__ void FindOdd(const int* in, int* found) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (in[i] % 2 == 1) {
    *found = kFixed ? 1 : i;  // [A]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kBlocks * kThreads);
  const DeviceArray<int> found(1);
  FindOdd<kFixed><<<kBlocks, kThreads>>>(in.get(), found.get());
  return found.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::same_value
