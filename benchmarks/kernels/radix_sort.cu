// CUB's radix sort: several launches of library code with scattered shared and global stores.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/device/device_radix_sort.cuh>
#include <memory>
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

class RadixSort : public Workload {
 public:
  explicit RadixSort(int scale) : size_(scale * kElements) {}

  void Reset() override { out_.Zero(); }

  void Launch() override {
    size_t bytes = scratch_.bytes();
    CHECK_CUDA(cub::DeviceRadixSort::SortKeys(scratch_.get(), bytes, in_.get(), out_.get(), size_));
  }

  bool IsRight() const override {
    std::vector<uint32_t> expected = host_in_;
    std::sort(expected.begin(), expected.end());
    return out_.ToHost() == expected;
  }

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
