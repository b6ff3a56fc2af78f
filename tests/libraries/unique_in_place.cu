// Drops the repeats from an array, in place in the racy form and into another in the fixed one.
//
// Each tile loads the last element of the tile before it. That tile waits only for earlier ones, so
// if nothing has been dropped yet, it stores the element again with nothing to order the two. The
// repeats come last: earlier ones would add the race of select_in_place.cu, at the same lines.

#include <thrust/execution_policy.h>
#include <thrust/unique.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::unique_in_place {

template <bool kFixed>
bool Run() {
  constexpr int kRepeats = 10;
  std::vector<int> values(kElements);
  std::iota(values.begin(), values.end() - kRepeats, 1);
  const auto array = ToDevice(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  const DeviceArray<int> copy(kElements);
  const DeviceArray<int>& result = kFixed ? copy : array;
  int* const first = array.get();
  int* const last = first + kElements;
  const int* const end = kFixed ? thrust::unique_copy(thrust::device, first, last, copy.get())
                                : thrust::unique(thrust::device, first, last);
  return end == result.get() + values.size() && BeginsWith(result, values);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::unique_in_place
