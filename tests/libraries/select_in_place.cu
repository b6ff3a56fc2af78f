// Keeps the odd values of an array in place. A tile overwrites what earlier tiles have read, so
// their statuses must order memory. On sm_90, CUB releases and acquires them for bytes. For int,
// which it loads through shared memory, it does not, and that is the racy form.

#include <cub/device/device_select.cuh>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::select_in_place {

template <typename T>
bool Run() {
  const std::vector<int> random = RandomValues(100);
  std::vector<T> values(random.begin(), random.end());
  const auto array = ToDevice(values);
  std::erase_if(values, HasParity{0});
  const DeviceArray<int> count(1);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, array.get(), count.get(), kElements, HasParity{1});
  });
  return count.HoldsOnly(values.size()) && BeginsWith(array, values);
}

const Case kCase(__FILE__, Run<int>, Run<unsigned char>);

}  // namespace cases::select_in_place
