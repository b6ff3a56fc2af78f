// A matrix transpose through a padded tile: strided shared accesses.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr int kSide = 2048;
constexpr int kTile = 32;
static_assert(kSide * kSide == kElements);

__global__ void TransposeTiles(const float* in, float* out) {
  __shared__ float tile[kTile][kTile + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int left = blockIdx.x * kTile;
  const int top = blockIdx.y * kTile;
  const int first = blockIdx.z * kElements;
  tile[y][x] = in[first + (top + y) * kSide + left + x];
  __syncthreads();
  out[first + (left + y) * kSide + top + x] = tile[x][y];
}

class Transpose : public Workload {
 public:
  explicit Transpose(int scale) : size_(scale * kElements) {}

  void Reset() override { out_.Zero(); }

  void Launch() override {
    const dim3 grid(kSide / kTile, kSide / kTile, size_ / kElements);
    TransposeTiles<<<grid, dim3(kTile, kTile)>>>(in_.get(), out_.get());
  }

  bool IsRight() const override {
    std::vector<float> expected(size_);
    for (int i = 0; i < size_; ++i) {
      expected[i] = host_in_[i - i % kElements + i % kSide * kSide + i / kSide % kSide];
    }
    return out_.ToHost() == expected;
  }

 private:
  const int size_;
  const std::vector<float> host_in_ = RandomValues<float>(size_, kExactBound);
  DeviceVector<float> in_{host_in_};
  DeviceVector<float> out_{host_in_.size()};
};

}  // namespace

std::unique_ptr<Workload> MakeTranspose(int scale) { return std::make_unique<Transpose>(scale); }

}  // namespace benchmarks
