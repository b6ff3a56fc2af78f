// CUB's sums of segments, from empty ones to those of several tiles.

#include <cub/device/device_segmented_reduce.cuh>
#include <numeric>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::segmented_reduce {

bool Run() {
  const std::vector<int> values = RandomValues(100);
  const std::vector<int> offsets = RandomOffsets(10'000);
  const int segments = offsets.size() - 1;
  const auto in = ToDevice(values);
  const auto bounds = ToDevice(offsets);
  const DeviceArray<int> sums(segments);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in.get(), sums.get(), segments,
                                           bounds.get(), bounds.get() + 1);
  });
  return sums.Holds([&](int i) {
    return std::reduce(values.begin() + offsets[i], values.begin() + offsets[i + 1]);
  });
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::segmented_reduce
