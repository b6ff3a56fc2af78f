// A five-point stencil in global memory: each word is read by several warps and blocks.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr int kSide = 2048;
static_assert(kSide * kSide == kElements);

// Zero on the border of each square.
__host__ __device__ float Laplacian(const float* in, int i) {
  const int x = i % kSide;
  const int y = i / kSide % kSide;
  if (x == 0 || y == 0 || x == kSide - 1 || y == kSide - 1) return 0;
  return in[i - 1] + in[i + 1] + in[i - kSide] + in[i + kSide] - 4 * in[i];
}

__global__ void ApplyLaplacian(const float* in, float* out) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  out[i] = Laplacian(in, i);
}

class Stencil : public Workload {
 public:
  explicit Stencil(int scale) : size_(scale * kElements) {}

  void Reset() override { out_.Zero(); }

  void Launch() override { ApplyLaplacian<<<size_ / kThreads, kThreads>>>(in_.get(), out_.get()); }

  bool IsRight() const override {
    std::vector<float> expected(size_);
    for (int i = 0; i < size_; ++i) expected[i] = Laplacian(host_in_.data(), i);
    return out_.ToHost() == expected;
  }

 private:
  const int size_;
  const std::vector<float> host_in_ = RandomValues<float>(size_, kExactBound);
  DeviceVector<float> in_{host_in_};
  DeviceVector<float> out_{host_in_.size()};
};

}  // namespace

std::unique_ptr<Workload> MakeStencil(int scale) { return std::make_unique<Stencil>(scale); }

}  // namespace benchmarks
