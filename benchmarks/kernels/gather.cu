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
  explicit Gather(int scale) : size_(scale * kElements) {}

  void Reset() override { out_.Zero(); }

  void Launch() override {
    Pick<<<size_ / kThreads, kThreads>>>(in_.get(), indices_.get(), out_.get());
  }

  bool IsRight() const override {
    std::vector<float> expected(size_);
    for (int i = 0; i < size_; ++i) expected[i] = host_in_[host_indices_[i]];
    return out_.ToHost() == expected;
  }

 private:
  const int size_;
  const std::vector<float> host_in_ = RandomValues<float>(size_, kExactBound);
  const std::vector<int> host_indices_ = RandomValues<int>(size_, size_, /*seed=*/2);
  DeviceVector<float> in_{host_in_};
  DeviceVector<int> indices_{host_indices_};
  DeviceVector<float> out_{host_in_.size()};
};

}  // namespace

std::unique_ptr<Workload> MakeGather(int scale) { return std::make_unique<Gather>(scale); }

}  // namespace benchmarks
