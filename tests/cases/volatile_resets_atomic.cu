// One block clears a total with a volatile store, while the others add to it.
// expect: warning volatile-data global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::volatile_resets_atomic {

constexpr int kBlocks = 4;

__global__ void Add(int* totals, int cleared) {
  if (blockIdx.x == 0) {
    static_cast<volatile int*>(totals)[cleared] = 0;  // [A]
  } else {
    atomicAdd(totals, 1);  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> totals(2);
  Add<<<kBlocks, 1>>>(totals.get(), kFixed ? 1 : 0);
  return totals.Holds([](int i) { return i == 0 ? kBlocks - 1 : 0; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::volatile_resets_atomic
