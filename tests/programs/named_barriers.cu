// A correct producer and consumer, which only a barrier of part of the block orders.

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::named_barriers {

__global__ void HandOver(int* out) {
  __shared__ int mailbox[32];
  const int lane = threadIdx.x % 32;
  if (threadIdx.x / 32 == 0) {
    mailbox[lane] = lane;
    asm volatile("bar.arrive 1, 64;" ::: "memory");
  } else if (threadIdx.x / 32 == 1) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[lane] = mailbox[lane];
  }
}

bool Run() {
  const DeviceArray<int> out(32);
  HandOver<<<1, 96>>>(out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::named_barriers
