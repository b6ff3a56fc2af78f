// CUB's prefix sum: library code whose blocks wait for one another's results.

#include <cstddef>
#include <cstdint>
#include <cub/device/device_scan.cuh>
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
  CHECK_CUDA(cub::DeviceScan::InclusiveSum(nullptr, bytes, none, none, size));
  return bytes;
}

class Scan : public Workload {
 public:
  explicit Scan(int scale) : size_(scale * kElements) {}

  void Reset() override { out_.Zero(); }

  void Launch() override {
    size_t bytes = scratch_.bytes();
    CHECK_CUDA(cub::DeviceScan::InclusiveSum(scratch_.get(), bytes, in_.get(), out_.get(), size_));
  }

  bool IsRight() const override {
    std::vector<uint32_t> expected(size_);
    std::partial_sum(host_in_.begin(), host_in_.end(), expected.begin());
    return out_.ToHost() == expected;
  }

 private:
  const int size_;
  const std::vector<uint32_t> host_in_ = RandomValues<uint32_t>(size_, kExactBound);
  DeviceVector<uint32_t> in_{host_in_};
  DeviceVector<uint32_t> out_{host_in_.size()};
  DeviceVector<char> scratch_{ScratchBytes(size_)};
};

}  // namespace

std::unique_ptr<Workload> MakeScan(int scale) { return std::make_unique<Scan>(scale); }

}  // namespace benchmarks
