// A kernel that races at once, and then keeps recording for a minute or so.
// expect: error unsynchronized-blocks global A A

#include <cstdio>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::endless {

constexpr long long kPatience = 120'000'000'000;  // Cycles.

__global__ void Dawdle(int* counters, int stride, int* turns) {
  ++counters[blockIdx.x * stride];  // [A]
  for (const long long start = clock64(); clock64() - start < kPatience;) {
    __nanosleep(100'000);
    __stwt(turns + blockIdx.x, 1);
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> counters(2);
  const DeviceArray<int> turns(2);
  Dawdle<<<2, 1>>>(counters.get(), kFixed ? 1 : 0, turns.get());
  std::fputs("launched\n", stderr);
  return turns.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::endless
