// A reduction in one launch: each block publishes its sum, and the last one to do so adds them up.

#include <memory>
#include <numeric>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/protocols/protocol.h"
#include "benchmarks/random_values.h"

namespace benchmarks {
namespace {

constexpr int kWarps = 2;
constexpr int kBlockSize = kWarps * 32;

// Only thread 0 gets the result. A barrier must separate two calls.
__device__ unsigned BlockSum(unsigned value) {
  __shared__ unsigned warp_sums[kWarps];
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int warp = 1; warp < kWarps; ++warp) value += warp_sums[warp];
  }
  return value;
}

// Returns how many blocks were done before. The weak block does not acquire either, so that it
// races even if it happens to be the last.
__device__ unsigned CountAsDone(unsigned* done, bool weak) {
  if (weak) return atomicInc(done, ~0U);
  __threadfence();
  const unsigned earlier = atomicAdd(done, 1);
  __threadfence();
  return earlier;
}

__global__ void SumInLastBlock(const unsigned* in, unsigned* partial, unsigned* done,
                               unsigned* total, int weak_block) {
  const unsigned own_sum = BlockSum(in[blockIdx.x * kBlockSize + threadIdx.x]);
  bool last = false;
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = own_sum;
    last = CountAsDone(done, static_cast<int>(blockIdx.x) == weak_block) == gridDim.x - 1;
  }
  if (__syncthreads_or(last) == 0) return;

  unsigned sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += kBlockSize) sum += partial[block];
  sum = BlockSum(sum);
  if (threadIdx.x == 0) {
    *total = sum;
    *done = 0;
  }
}

class LastBlock : public Workload {
 public:
  LastBlock(int blocks, int weak_block) : blocks_(blocks), weak_block_(weak_block) {}

  void Reset() override { total_.Zero(); }

  void Launch() override {
    SumInLastBlock<<<blocks_, kBlockSize>>>(in_.get(), partial_.get(), done_.get(), total_.get(),
                                            weak_block_);
  }

  bool IsRight() const override {
    return total_.ToHost()[0] == std::reduce(host_in_.begin(), host_in_.end()) &&
           done_.ToHost()[0] == 0;
  }

 private:
  const unsigned blocks_;
  const int weak_block_;
  const std::vector<unsigned> host_in_ = RandomValues<unsigned>(blocks_ * kBlockSize, kExactBound);
  DeviceVector<unsigned> in_{host_in_};
  DeviceVector<unsigned> partial_{blocks_};
  DeviceVector<unsigned> done_{1};
  DeviceVector<unsigned> total_{1};
};

}  // namespace

std::unique_ptr<Workload> MakeLastBlock(int size, int weak_step) {
  return std::make_unique<LastBlock>(size, weak_step);
}

}  // namespace benchmarks
