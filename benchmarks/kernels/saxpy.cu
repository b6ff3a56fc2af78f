// y += a * x: coalesced global accesses and nothing else.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr float kScale = 3;

__global__ void AddScaled(float a, const float* x, float* y) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  y[i] += a * x[i];
}

class Saxpy : public Workload {
 public:
  void Reset() override {
    CHECK_CUDA(cudaMemcpy(y_.get(), host_y_.data(), y_.bytes(), cudaMemcpyHostToDevice));
  }

  void Launch() override { AddScaled<<<kBlocks, kThreads>>>(kScale, x_.get(), y_.get()); }

  bool IsRight() const override {
    std::vector<float> expected = host_y_;
    for (int i = 0; i < kElements; ++i) expected[i] += kScale * host_x_[i];
    return y_.ToHost() == expected;
  }

 private:
  const std::vector<float> host_x_ = RandomValues<float>(kElements, kExactBound);
  const std::vector<float> host_y_ = RandomValues<float>(kElements, kExactBound, /*seed=*/2);
  DeviceVector<float> x_{host_x_};
  DeviceVector<float> y_{kElements};
};

}  // namespace

std::unique_ptr<Workload> MakeSaxpy() { return std::make_unique<Saxpy>(); }

}  // namespace benchmarks
