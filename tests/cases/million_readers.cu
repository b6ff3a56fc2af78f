// Each of a million threads reads its own value and a common limit. One thread overwrites a value
// that exactly one other reads, and the limit that all of them read.
// expect: error unsynchronized-blocks global A C
// expect: error unsynchronized-blocks global B D

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::million_readers {

constexpr int kBlocks = 1024;
constexpr int kThreads = 1024;
constexpr int kWriter = 654'321;
constexpr int kVictim = 123'456;

template <bool kFixed>
__global__ void CheckLimit(int* values, int* limits, int* exceeded) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const int value = values[i];  // [A]
  const int limit = limits[0];  // [B]
  if (value > limit) *exceeded = 1;
  if (i == kWriter) {
    values[kFixed ? kWriter : kVictim] = -1;  // [C]
    limits[kFixed ? 1 : 0] = 7;               // [D]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> values(kBlocks * kThreads);
  const DeviceArray<int> limits(2);
  const DeviceArray<int> exceeded(1);
  CheckLimit<kFixed><<<kBlocks, kThreads>>>(values.get(), limits.get(), exceeded.get());
  return exceeded.HoldsOnly(0) && limits.Holds([](int i) { return 7 * i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::million_readers
