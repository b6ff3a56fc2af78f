// A gather through random indices: a warp's addresses follow no pattern.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

__global__ void Pick(const float* in, const int* indices, float* out) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  out[i] = in[indices[i]];
}

class Gather : public Workload {
 public:
  void Reset() override { out_.Zero(); }

  void Launch() override { Pick<<<kBlocks, kThreads>>>(in_.get(), indices_.get(), out_.get()); }

  bool IsRight() const override {
    std::vector<float> expected(kElements);
    for (int i = 0; i < kElements; ++i) expected[i] = host_in_[host_indices_[i]];
    return out_.ToHost() == expected;
  }

 private:
  const std::vector<float> host_in_ = RandomValues<float>(kElements, kExactBound);
  const std::vector<int> host_indices_ = RandomValues<int>(kElements, kElements, /*seed=*/2);
  DeviceVector<float> in_{host_in_};
  DeviceVector<int> indices_{host_indices_};
  DeviceVector<float> out_{kElements};
};

}  // namespace

std::unique_ptr<Workload> MakeGather() { return std::make_unique<Gather>(); }

}  // namespace benchmarks
