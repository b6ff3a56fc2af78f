// The sum of an array, by CUB and by Thrust.

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>
#include <numeric>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::reduce {

bool Run() {
  const std::vector<int> values = RandomValues(100);
  const int expected = std::reduce(values.begin(), values.end());
  const auto in = ToDevice(values);
  const DeviceArray<int> sum(1);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in.get(), sum.get(), kElements);
  });
  return sum.HoldsOnly(expected) &&
         thrust::reduce(thrust::device, in.get(), in.get() + kElements) == expected;
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::reduce
