// Copies the odd values of an array to another, by CUB and by Thrust.

#include <thrust/copy.h>
#include <thrust/execution_policy.h>

#include <cub/device/device_select.cuh>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::select_copy {

bool Run() {
  std::vector<int> values = RandomValues(1000);
  const auto in = ToDevice(values);
  std::erase_if(values, HasParity{0});
  const int selected = values.size();
  const DeviceArray<int> by_cub(kElements);
  const DeviceArray<int> by_thrust(kElements);
  const DeviceArray<int> count(1);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, in.get(), by_cub.get(), count.get(), kElements,
                                 HasParity{1});
  });
  const int* end = thrust::copy_if(thrust::device, in.get(), in.get() + kElements, by_thrust.get(),
                                   HasParity{1});
  return count.HoldsOnly(selected) && BeginsWith(by_cub, values) &&
         end == by_thrust.get() + selected && BeginsWith(by_thrust, values);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::select_copy
