// A tree reduction to one sum a block: many barriers with few accesses between them.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

__global__ void SumBlocks(const float* in, float* sums) {
  __shared__ float tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = in[blockIdx.x * kThreads + t];
  __syncthreads();
  for (int stride = kThreads / 2; stride > 0; stride /= 2) {
    if (t < stride) tile[t] += tile[t + stride];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = tile[0];
}

class Reduction : public Workload {
 public:
  explicit Reduction(int scale) : size_(scale * kElements) {}

  void Reset() override { sums_.Zero(); }

  void Launch() override { SumBlocks<<<size_ / kThreads, kThreads>>>(in_.get(), sums_.get()); }

  bool IsRight() const override {
    std::vector<float> expected(size_ / kThreads);
    for (int i = 0; i < size_; ++i) expected[i / kThreads] += host_in_[i];
    return sums_.ToHost() == expected;
  }

 private:
  const int size_;
  const std::vector<float> host_in_ = RandomValues<float>(size_, kExactBound);
  DeviceVector<float> in_{host_in_};
  DeviceVector<float> sums_{host_in_.size() / kThreads};
};

}  // namespace

std::unique_ptr<Workload> MakeReduction(int scale) { return std::make_unique<Reduction>(scale); }

}  // namespace benchmarks
