// The output's index leaves out the block's offset, so all blocks write the same elements.
// expect: error unsynchronized-blocks global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::global_write_write {

constexpr int kBlocks = 3;
constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Double(const int* in, int* out) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  out[kFixed ? i : threadIdx.x] = 2 * in[i];  // [A]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kBlocks * kThreads);
  const DeviceArray<int> out(kBlocks * kThreads);
  Double<kFixed><<<kBlocks, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return 2 * i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::global_write_write
