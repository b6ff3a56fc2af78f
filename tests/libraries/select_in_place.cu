// Keeps the odd values of an array in place, by CUB and by Thrust. A tile overwrites what earlier
// tiles have read, so their statuses must order memory.

#include <thrust/execution_policy.h>
#include <thrust/remove.h>

#include <cub/device/device_select.cuh>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::select_in_place {

bool Run() {
  std::vector<int> values = RandomValues(1000);
  const auto by_cub = ToDevice(values);
  const auto by_thrust = ToDevice(values);
  std::erase_if(values, HasParity{0});
  const int selected = values.size();
  const DeviceArray<int> count(1);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, by_cub.get(), count.get(), kElements,
                                 HasParity{1});
  });
  const int* end =
      thrust::remove_if(thrust::device, by_thrust.get(), by_thrust.get() + kElements, HasParity{0});
  return count.HoldsOnly(selected) && BeginsWith(by_cub, values) &&
         end == by_thrust.get() + selected && BeginsWith(by_thrust, values);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::select_in_place
