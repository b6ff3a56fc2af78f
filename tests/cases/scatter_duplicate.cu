// The kernel is right only for indices that are all different, and two blocks get the same one.
// expect: error unsynchronized-blocks global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::scatter_duplicate {

constexpr int kBlocks = 2;
constexpr int kThreads = 64;
constexpr int kSize = kBlocks * kThreads;

__global__ void Scatter(const int* indices, int* out) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  out[indices[i]] = i;  // [A]
}

int Shuffled(int i) { return i * 37 % kSize; }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> indices(kSize, [](int i) { return Shuffled(!kFixed && i == 99 ? 5 : i); });
  const DeviceArray<int> out(kSize);
  Scatter<<<kBlocks, kThreads>>>(indices.get(), out.get());
  constexpr int kInverseOf37 = 45;
  return out.Holds([](int i) { return i * kInverseOf37 % kSize; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::scatter_duplicate
