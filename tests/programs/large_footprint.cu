// Writes a gigabyte, which needs more shadow than the pool starts with. The last thread writes the
// first one's element too.
// expect: error unsynchronized-blocks global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::large_footprint {

constexpr int kThreads = 256;
constexpr int kElements = 1 << 28;

template <bool kFixed>
__global__ void Fill(int* out) {
  const int index = blockIdx.x * kThreads + threadIdx.x;
  out[index] = index;                                 // [A]
  if (!kFixed && index == kElements - 1) out[0] = 1;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kElements);
  Fill<kFixed><<<kElements / kThreads, kThreads>>>(out.get());
  Synchronize();
  return true;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::large_footprint
