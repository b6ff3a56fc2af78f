// Forty blocks read a value, and another overwrites it once they have counted themselves. One in
// the middle has no fence before its count.
// expect: error missing-release global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::crowd_of_readers {

constexpr int kReaders = 40;

__global__ void Share(int* value, int* done, int hasty, int* out) {
  if (blockIdx.x == kReaders) {
    WaitFor(done, kReaders);
    __threadfence();
    *value = 1;  // [A]
    return;
  }
  out[blockIdx.x] = *value;  // [B]
  if (blockIdx.x != hasty) __threadfence();
  atomicAdd(done, 1);
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> value(1);
  const DeviceArray<int> done(1);
  const DeviceArray<int> out(kReaders);
  Share<<<kReaders + 1, 1>>>(value.get(), done.get(), kFixed ? -1 : kReaders / 2, out.get());
  return out.HoldsOnly(0);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::crowd_of_readers
