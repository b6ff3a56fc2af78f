// A correct last-block reduction, which only fences order.

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::fence_protocol {

constexpr int kBlocks = 64;

__global__ void Sum(int* partial, unsigned* done, int* total) {
  partial[blockIdx.x] = blockIdx.x;
  __threadfence();
  if (atomicAdd(done, 1) != kBlocks - 1) return;
  __threadfence();
  int sum = 0;
  for (int i = 0; i < kBlocks; ++i) sum += partial[i];
  *total = sum;
}

bool Run() {
  const DeviceArray<int> partial(kBlocks);
  const DeviceArray<unsigned> done(1);
  const DeviceArray<int> total(1);
  Sum<<<kBlocks, 1>>>(partial.get(), done.get(), total.get());
  return total.HoldsOnly(kBlocks * (kBlocks - 1) / 2);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::fence_protocol
