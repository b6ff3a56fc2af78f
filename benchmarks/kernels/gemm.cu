// A tiled matrix product: many shared loads between barriers.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr int kSide = 512;
constexpr int kTile = 16;

__global__ void Multiply(const float* left, const float* right, float* out) {
  __shared__ float left_tile[kTile][kTile];
  __shared__ float right_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * kTile + y;
  const int column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int start = 0; start < kSide; start += kTile) {
    left_tile[y][x] = left[row * kSide + start + x];
    right_tile[y][x] = right[(start + y) * kSide + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left_tile[y][k] * right_tile[k][x];
    __syncthreads();
  }
  out[row * kSide + column] = sum;
}

class Gemm : public Workload {
 public:
  explicit Gemm(int scale) : rows_(scale * kSide) {}

  void Reset() override { out_.Zero(); }

  void Launch() override {
    const dim3 grid(kSide / kTile, rows_ / kTile);
    Multiply<<<grid, dim3(kTile, kTile)>>>(left_.get(), right_.get(), out_.get());
  }

  bool IsRight() const override {
    std::vector<float> expected(host_left_.size());
    for (int row = 0; row < rows_; ++row) {
      for (int k = 0; k < kSide; ++k) {
        const float factor = host_left_[row * kSide + k];
        for (int column = 0; column < kSide; ++column) {
          expected[row * kSide + column] += factor * host_right_[k * kSide + column];
        }
      }
    }
    return out_.ToHost() == expected;
  }

 private:
  const int rows_;
  const std::vector<float> host_left_ = RandomValues<float>(rows_ * kSide, kExactBound);
  const std::vector<float> host_right_ =
      RandomValues<float>(kSide * kSide, kExactBound, /*seed=*/2);
  DeviceVector<float> left_{host_left_};
  DeviceVector<float> right_{host_right_};
  DeviceVector<float> out_{host_left_.size()};
};

}  // namespace

std::unique_ptr<Workload> MakeGemm(int scale) { return std::make_unique<Gemm>(scale); }

}  // namespace benchmarks
