// A sum by atomicAdd on a shared float, which is a compare-and-swap loop with a whole block of
// contenders. The last block to finish adds up the sums of all blocks in the same way.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr unsigned kGridBlocks = 4096;
constexpr unsigned kSize = kGridBlocks * kThreads;  // Under 2^24, so a sum of ones is exact.

__global__ void SumByAtomics(const float* in, volatile float* block_sums, unsigned* finished,
                             float* total) {
  __shared__ float sum;
  __shared__ bool is_last;
  const unsigned t = threadIdx.x;
  if (t == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, in[blockIdx.x * blockDim.x + t]);
  __syncthreads();
  if (t == 0) {
    block_sums[blockIdx.x] = sum;
    sum = 0;
    __threadfence();
    is_last = atomicAdd(finished, 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return;
  for (unsigned block = t; block < gridDim.x; block += blockDim.x) {
    atomicAdd(&sum, block_sums[block]);
  }
  __syncthreads();
  if (t == 0) *total = sum;
}

class FloatAtomics : public Workload {
 public:
  void Reset() override {
    block_sums_.Zero();
    finished_.Zero();
    total_.Zero();
  }

  void Launch() override {
    SumByAtomics<<<kGridBlocks, kThreads>>>(in_.get(), block_sums_.get(), finished_.get(),
                                            total_.get());
  }

  bool IsRight() const override { return total_.ToHost().front() == float{kSize}; }

 private:
  DeviceVector<float> in_{std::vector<float>(kSize, 1)};
  DeviceVector<float> block_sums_{kGridBlocks};
  DeviceVector<unsigned> finished_{1};
  DeviceVector<float> total_{1};
};

}  // namespace

std::unique_ptr<Workload> MakeFloatAtomics() { return std::make_unique<FloatAtomics>(); }

}  // namespace benchmarks
