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
  explicit Saxpy(int scale) : size_(scale * kElements) {}

  void Reset() override {
    CHECK_CUDA(cudaMemcpy(y_.get(), host_y_.data(), y_.bytes(), cudaMemcpyHostToDevice));
  }

  void Launch() override { AddScaled<<<size_ / kThreads, kThreads>>>(kScale, x_.get(), y_.get()); }

  bool IsRight() const override {
    std::vector<float> expected = host_y_;
    for (int i = 0; i < size_; ++i) expected[i] += kScale * host_x_[i];
    return y_.ToHost() == expected;
  }

 private:
  const int size_;
  const std::vector<float> host_x_ = RandomValues<float>(size_, kExactBound);
  const std::vector<float> host_y_ = RandomValues<float>(size_, kExactBound, /*seed=*/2);
  DeviceVector<float> x_{host_x_};
  DeviceVector<float> y_{host_x_.size()};
};

}  // namespace

std::unique_ptr<Workload> MakeSaxpy(int scale) { return std::make_unique<Saxpy>(scale); }

}  // namespace benchmarks
