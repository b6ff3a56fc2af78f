// Reads 256 MiB in scattered words. The last thread then overwrites one that a thread of the middle
// block has read, many buffers earlier.
// expect: error unsynchronized-blocks global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::late_write {

constexpr int kThreads = 256;
constexpr unsigned kElements = 1 << 26;

__device__ unsigned Scatter(unsigned index) { return index * 0x9E3779B1U % kElements; }

template <bool kFixed>
__global__ void Gather(int* in, int* out) {
  const unsigned index = blockIdx.x * kThreads + threadIdx.x;
  out[index] = in[Scatter(index)];                                        // [A]
  if (!kFixed && index == kElements - 1) in[Scatter(kElements / 2)] = 0;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> in(kElements);
  const DeviceArray<int> out(kElements);
  Gather<kFixed><<<kElements / kThreads, kThreads>>>(in.get(), out.get());
  Synchronize();
  return true;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::late_write
