// CUB's prefix sum: library code whose blocks wait for one another's results.

#include <cstddef>
#include <cub/device/device_scan.cuh>
#include <memory>
#include <numeric>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

size_t ScratchBytes() {
  size_t bytes = 0;
  int* const none = nullptr;
  CHECK_CUDA(cub::DeviceScan::InclusiveSum(nullptr, bytes, none, none, kElements));
  return bytes;
}

class Scan : public Workload {
 public:
  void Reset() override { out_.Zero(); }

  void Launch() override {
    size_t bytes = scratch_.bytes();
    CHECK_CUDA(
        cub::DeviceScan::InclusiveSum(scratch_.get(), bytes, in_.get(), out_.get(), kElements));
  }

  bool IsRight() const override {
    std::vector<int> expected(kElements);
    std::partial_sum(host_in_.begin(), host_in_.end(), expected.begin());
    return out_.ToHost() == expected;
  }

 private:
  const std::vector<int> host_in_ = RandomValues<int>(kElements, kExactBound);
  DeviceVector<int> in_{host_in_};
  DeviceVector<int> out_{kElements};
  DeviceVector<char> scratch_{ScratchBytes()};
};

}  // namespace

std::unique_ptr<Workload> MakeScan() { return std::make_unique<Scan>(); }

}  // namespace benchmarks
