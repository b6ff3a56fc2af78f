// One warp reads the first, second and fourth word of a vector with one 16-byte load. Another warp
// writes the fourth word. In the fix it writes the third, which is loaded but never used.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::widened_gap {

constexpr int kThreads = 64;

struct alignas(16) Row {
  int words[4];
};

template <bool kFixed>
__global__ void SumThree(Row* rows, int* out) {
  const int t = threadIdx.x;
  if (t < 32) {
    out[t] = rows[t].words[0] + rows[t].words[1] + rows[t].words[3];  // [A]
  } else {
    rows[t - 32].words[kFixed ? 2 : 3] = -t;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto rows = Iota(4 * 32);
  const DeviceArray<int> out(32);
  SumThree<kFixed><<<1, kThreads>>>(reinterpret_cast<Row*>(rows.get()), out.get());
  return out.Holds([](int i) { return 12 * i + 4; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::widened_gap
