// A cooperative grid of one block for each SM. In each round, every thread mixes the values of its
// counterparts in the two neighbouring blocks.

#include <cooperative_groups.h>

#include <memory>
#include <numeric>
#include <vector>

#include "benchmarks/check_cuda.h"
#include "benchmarks/device_vector.h"
#include "benchmarks/protocols/protocol.h"

namespace benchmarks {
namespace {

constexpr int kBlockSize = 64;

// The factors have an odd sum, so no bit of an early round's values fades away.
__host__ __device__ unsigned Mix(const unsigned* values, int count, int i) {
  const int left = i >= kBlockSize ? i - kBlockSize : i - kBlockSize + count;
  const int right = i + kBlockSize < count ? i + kBlockSize : i + kBlockSize - count;
  return 2 * values[left] + 3 * values[right];
}

// Rounds alternate between the halves of `buffers`, so one grid sync in each is enough.
__global__ void Exchange(unsigned* buffers, unsigned* out, int rounds, int weak_round) {
  const int count = gridDim.x * kBlockSize;
  const int i = blockIdx.x * kBlockSize + threadIdx.x;
  unsigned value = i;
  for (int round = 0; round < rounds; ++round) {
    unsigned* const values = buffers + round % 2 * count;
    values[i] = value;
    if (round == weak_round) {
      __syncthreads();
    } else {
      cooperative_groups::this_grid().sync();
    }
    value = Mix(values, count, i);
  }
  out[i] = value;
}

unsigned Multiprocessors() {
  int count = 0;
  CHECK_CUDA(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
  return count;
}

class GridSync : public Workload {
 public:
  GridSync(int rounds, int weak_round) : rounds_(rounds), weak_round_(weak_round) {}

  void Reset() override { out_.Zero(); }

  void Launch() override {
    unsigned* buffers = buffers_.get();
    unsigned* out = out_.get();
    void* arguments[] = {static_cast<void*>(&buffers), static_cast<void*>(&out), &rounds_,
                         &weak_round_};
    CHECK_CUDA(cudaLaunchCooperativeKernel(Exchange, count_ / kBlockSize, kBlockSize, arguments));
  }

  bool IsRight() const override {
    std::vector<unsigned> values(count_);
    std::vector<unsigned> next(count_);
    std::iota(values.begin(), values.end(), 0);
    for (int round = 0; round < rounds_; ++round) {
      for (unsigned i = 0; i < count_; ++i) next[i] = Mix(values.data(), count_, i);
      values.swap(next);
    }
    return out_.ToHost() == values;
  }

 private:
  int rounds_;
  int weak_round_;
  const unsigned count_ = Multiprocessors() * kBlockSize;
  DeviceVector<unsigned> buffers_{2 * count_};
  DeviceVector<unsigned> out_{count_};
};

}  // namespace

std::unique_ptr<Workload> MakeGridSync(int size, int weak_step) {
  return std::make_unique<GridSync>(size, weak_step);
}

}  // namespace benchmarks
