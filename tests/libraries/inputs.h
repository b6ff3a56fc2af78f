// What the programs on library code share. Each is a case whose two forms are the same.

#ifndef WARPSAN_TESTS_LIBRARIES_INPUTS_H_
#define WARPSAN_TESTS_LIBRARIES_INPUTS_H_

#include <cstddef>
#include <random>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases {

// Dozens of tiles for every algorithm, the last of them partly filled.
inline constexpr int kElements = 300'007;

// The same on every run, from 0 to below `bound`.
inline std::vector<int> RandomValues(int bound, int count = kElements) {
  std::minstd_rand random(bound);
  std::vector<int> values(count);
  for (int& value : values) value = random() % bound;
  return values;
}

// The ends of segments of up to `longest` elements, some of them empty, after a leading 0. The last
// ends at kElements.
inline std::vector<int> RandomOffsets(int longest) {
  std::vector<int> offsets = {0};
  for (const int length : RandomValues(longest + 1)) {
    if (offsets.back() + length >= kElements) break;
    offsets.push_back(offsets.back() + length);
    if (offsets.size() % 16 == 0) offsets.push_back(offsets.back());
  }
  offsets.push_back(kElements);
  return offsets;
}

struct HasParity {
  __host__ __device__ bool operator()(int value) const { return value % 2 == parity; }
  int parity;
};

template <typename T>
DeviceArray<T> ToDevice(const std::vector<T>& values) {
  return DeviceArray<T>(values.size(), [&](int i) { return values[i]; });
}

// Waits for the launches so far, and compares the array's first elements.
template <typename T>
bool BeginsWith(const DeviceArray<T>& array, const std::vector<T>& expected) {
  Synchronize();
  std::vector<T> host(expected.size());
  CHECK_CUDA(cudaMemcpy(host.data(), array.get(), host.size() * sizeof(T), cudaMemcpyDeviceToHost));
  return host == expected;
}

// Calls algorithm(scratch, bytes) twice, as CUB wants: to size the scratch memory, and then to run.
template <typename Algorithm>
void RunCub(Algorithm algorithm) {
  size_t bytes = 0;
  CHECK_CUDA(algorithm(nullptr, bytes));
  const DeviceArray<char> scratch(bytes);
  CHECK_CUDA(algorithm(scratch.get(), bytes));
  Synchronize();
}

}  // namespace cases

#endif  // WARPSAN_TESTS_LIBRARIES_INPUTS_H_
