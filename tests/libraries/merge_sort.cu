// Merge sort by CUB, and by Thrust, which chooses it for a comparison of the caller's.

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <algorithm>
#include <cub/device/device_merge_sort.cuh>
#include <vector>

#include "tests/cases/harness.h"
#include "tests/libraries/inputs.h"

namespace cases::merge_sort {

struct ByLastDigits {
  __host__ __device__ bool operator()(int a, int b) const { return a % 1000 < b % 1000; }
};

bool Run() {
  std::vector<int> keys = RandomValues(1 << 30);
  const auto by_cub = ToDevice(keys);
  const auto by_thrust = ToDevice(keys);
  std::ranges::stable_sort(keys, ByLastDigits());
  RunCub([&](void* scratch, size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(scratch, bytes, by_cub.get(), kElements,
                                                ByLastDigits());
  });
  thrust::stable_sort(thrust::device, by_thrust.get(), by_thrust.get() + kElements, ByLastDigits());
  return BeginsWith(by_cub, keys) && BeginsWith(by_thrust, keys);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::merge_sort
