// One thread's loop is long enough for the analysis to take it in several batches. A second block
// only joins in at the end.
// expect: error unsynchronized-blocks global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::one_thread_loop {

constexpr int kCount = 1 << 18;

template <bool kFixed>
__global__ void Count(volatile int* values, int* last) {
  if (blockIdx.x == 0) {
    for (int i = 1; i < kCount; ++i) values[i] = values[i - 1] + 1;  // [A]
  } else {
    *last = const_cast<int*>(values)[kFixed ? 0 : 1];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> values(kCount);
  const DeviceArray<int> last(1);
  Count<kFixed><<<2, 1>>>(values.get(), last.get());
  return values.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::one_thread_loop
