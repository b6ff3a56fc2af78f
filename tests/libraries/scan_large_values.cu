// Prefix sums of values too large to share a word with a tile's status, which so becomes a flag.

#include <thrust/execution_policy.h>
#include <thrust/scan.h>

#include <cub/device/device_scan.cuh>
#include <numeric>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::scan_large_values {

struct Vector {
  bool operator==(const Vector&) const = default;

  __host__ __device__ Vector operator+(Vector other) const {
    for (int i = 0; i < kSize; ++i) other.elements[i] += elements[i];
    return other;
  }

  static constexpr int kSize = 8;
  int elements[kSize];
};

bool Run() {
  std::vector<Vector> values;
  for (const int value : RandomValues(100)) values.push_back({{value, 1, 2, 3, 4, 5, 6, -value}});
  std::vector<Vector> expected(kElements);
  std::partial_sum(values.begin(), values.end(), expected.begin());
  const auto in = ToDevice(values);
  const DeviceArray<Vector> by_cub(kElements);
  const DeviceArray<Vector> by_thrust(kElements);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.get(), by_cub.get(), kElements);
  });
  thrust::inclusive_scan(thrust::device, in.get(), in.get() + kElements, by_thrust.get());
  return BeginsWith(by_cub, expected) && BeginsWith(by_thrust, expected);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::scan_large_values
