// The workloads' inputs: random, but the same in every run.

#ifndef WARPSAN_BENCHMARKS_RANDOM_VALUES_H_
#define WARPSAN_BENCHMARKS_RANDOM_VALUES_H_

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace benchmarks {

// A bound that keeps every workload's sums of floats under 2^24, and so exact in any order.
inline constexpr uint64_t kExactBound = 128;

// Whole numbers from 0 up to, but not including, `bound`.
template <typename T>
std::vector<T> RandomValues(size_t size, uint64_t bound, uint64_t seed = 1) {
  std::mt19937_64 generator(seed);
  std::vector<T> values(size);
  for (T& value : values) value = static_cast<T>(generator() % bound);
  return values;
}

}  // namespace benchmarks

#endif  // WARPSAN_BENCHMARKS_RANDOM_VALUES_H_
