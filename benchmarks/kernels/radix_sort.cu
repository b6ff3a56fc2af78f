// CUB's radix sort: several launches of library code with scattered shared and global stores.

#include <cstddef>
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <memory>
#include <numeric>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

size_t ScratchBytes(int size) {
  size_t bytes = 0;
  uint32_t* const none = nullptr;
  CHECK_CUDA(cub::DeviceRadixSort::SortKeys(nullptr, bytes, none, none, size));
  return bytes;
}

// By counting, as std::sort would take most of a minute at the larger sizes.
std::vector<uint32_t> Sorted(std::vector<uint32_t> keys) {
  constexpr uint32_t kDigitBits = 11;
  std::vector<uint32_t> moved(keys.size());
  for (uint32_t shift = 0; shift < 32; shift += kDigitBits) {
    std::vector<size_t> next(1 << kDigitBits);
    for (const uint32_t key : keys) ++next[(key >> shift) % (1 << kDigitBits)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
    for (const uint32_t key : keys) moved[next[(key >> shift) % (1 << kDigitBits)]++] = key;
    keys.swap(moved);
  }
  return keys;
}

class RadixSort : public Workload {
 public:
  explicit RadixSort(int scale) : size_(scale * kElements) {}

  void Reset() override { out_.Zero(); }

  void Launch() override {
    size_t bytes = scratch_.bytes();
    CHECK_CUDA(cub::DeviceRadixSort::SortKeys(scratch_.get(), bytes, in_.get(), out_.get(), size_));
  }

  bool IsRight() const override { return out_.ToHost() == Sorted(host_in_); }

 private:
  const int size_;
  const std::vector<uint32_t> host_in_ = RandomValues<uint32_t>(size_, uint64_t{1} << 32);
  DeviceVector<uint32_t> in_{host_in_};
  DeviceVector<uint32_t> out_{host_in_.size()};
  DeviceVector<char> scratch_{ScratchBytes(size_)};
};

}  // namespace

std::unique_ptr<Workload> MakeRadixSort(int scale) { return std::make_unique<RadixSort>(scale); }

}  // namespace benchmarks
