// Prefix sums of ints, by CUB and in place by Thrust. A tile's status and sum travel in one word.

#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include <cub/device/device_scan.cuh>
#include <numeric>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::scan {

bool Run() {
  const std::vector<int> values = RandomValues(100);
  std::vector<int> expected(kElements);
  std::exclusive_scan(values.begin(), values.end(), expected.begin(), 0);
  const auto in = ToDevice(values);
  const DeviceArray<int> out(kElements);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, in.get(), out.get(), kElements);
  });
  thrust::exclusive_scan(thrust::device, in.get(), in.get() + kElements, in.get());
  return BeginsWith(out, expected) && BeginsWith(in, expected);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::scan
