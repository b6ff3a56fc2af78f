// The sums of runs of equal keys, by CUB and by Thrust.

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include <cub/device/device_reduce.cuh>
#include <cuda/std/functional>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::reduce_by_key {

bool Run() {
  constexpr int kRunLength = 1234;
  constexpr int kRuns = kElements / kRunLength + 1;
  const std::vector<int> values = RandomValues(100);
  std::vector<int> expected(kRuns);
  for (int i = 0; i < kElements; ++i) expected[i / kRunLength] += values[i];
  const DeviceArray<int> keys(kElements, [](int i) { return i / kRunLength; });
  const auto in = ToDevice(values);
  const DeviceArray<int> run_keys(kRuns);
  const DeviceArray<int> by_cub(kRuns);
  const DeviceArray<int> by_thrust(kRuns);
  const DeviceArray<int> runs(1);
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), run_keys.get(), in.get(),
                                          by_cub.get(), runs.get(), cuda::std::plus<>(), kElements);
  });
  thrust::reduce_by_key(thrust::device, keys.get(), keys.get() + kElements, in.get(),
                        run_keys.get(), by_thrust.get());
  return runs.HoldsOnly(kRuns) && run_keys.Holds([](int i) { return i; }) &&
         BeginsWith(by_cub, expected) && BeginsWith(by_thrust, expected);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::reduce_by_key
