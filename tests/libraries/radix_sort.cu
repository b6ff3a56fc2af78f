// Radix sort by CUB, and by Thrust, which chooses it for numbers in their natural order.

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::radix_sort {

bool Run() {
  std::vector<int> keys = RandomValues(1 << 30);
  const auto in = ToDevice(keys);
  std::ranges::sort(keys);
  const DeviceArray<int> out(kElements);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.get(), out.get(), kElements);
  });
  thrust::sort(thrust::device, in.get(), in.get() + kElements);
  return BeginsWith(out, keys) && BeginsWith(in, keys);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::radix_sort
