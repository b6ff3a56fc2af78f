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
  tile[y][x] = in[(top + y) * kSide + left + x];
  __syncthreads();
  out[(left + y) * kSide + top + x] = tile[x][y];
}

class Transpose : public Workload {
 public:
  void Reset() override { out_.Zero(); }

  void Launch() override {
    const dim3 grid(kSide / kTile, kSide / kTile);
    TransposeTiles<<<grid, dim3(kTile, kTile)>>>(in_.get(), out_.get());
  }

  bool IsRight() const override {
    std::vector<float> expected(kElements);
    for (int i = 0; i < kElements; ++i) expected[i] = host_in_[i % kSide * kSide + i / kSide];
    return out_.ToHost() == expected;
  }

 private:
  const std::vector<float> host_in_ = RandomValues<float>(kElements, kExactBound);
  DeviceVector<float> in_{host_in_};
  DeviceVector<float> out_{kElements};
};

}  // namespace

std::unique_ptr<Workload> MakeTranspose() { return std::make_unique<Transpose>(); }

}  // namespace benchmarks
