// CUB's histogram, with bins that each block keeps in shared memory, and with too many for that.

#include <cub/device/device_histogram.cuh>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::histogram {

bool Count(int bins) {
  const std::vector<int> values = RandomValues(bins);
  std::vector<int> expected(bins);
  for (const int value : values) ++expected[value];
  const auto in = ToDevice(values);
  const DeviceArray<int> counts(bins);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.get(), counts.get(), bins + 1, 0,
                                               bins, kElements);
  });
  return BeginsWith(counts, expected);
}

bool Run() { return Count(200) && Count(2000); }

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::histogram
