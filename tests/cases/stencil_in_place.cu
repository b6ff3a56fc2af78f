// A stencil writes over its input. The barrier protects a block from itself, but not the cells that
// the next block reads as its halo.
// expect: error unsynchronized-blocks global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::stencil_in_place {

constexpr int kBlocks = 2;
constexpr int kThreads = 64;
constexpr int kCells = kBlocks * kThreads;

__global__ void Smooth(const int* in, int* out) {
  const int i = blockIdx.x * kThreads + threadIdx.x + 1;
  const int sum = in[i - 1] + in[i] + in[i + 1];  // [A]
  __syncthreads();
  out[i] = sum;  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kCells + 2);
  const DeviceArray<int> out(kCells + 2);
  Smooth<<<kBlocks, kThreads>>>(in.get(), kFixed ? out.get() : in.get());
  return out.Holds([](int i) { return i <= kCells ? 3 * i : 0; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stencil_in_place
