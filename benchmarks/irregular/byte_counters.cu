// Each thread has a column of one-byte shared counters, so four warps store to every word.

#include <memory>

#include "benchmarks/device_vector.h"
#include "benchmarks/irregular/scramble.cuh"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr unsigned kGridBlocks = 2048;
constexpr unsigned kWarps = 4;
constexpr unsigned kColumns = 32 * kWarps;
constexpr unsigned kBins = 64;
constexpr unsigned kSamples = 240;  // No counter can overflow.

__global__ void CountInBytes(unsigned* total) {
  __shared__ unsigned char counts[kBins][kColumns];
  const unsigned column = threadIdx.x % 32 * kWarps + threadIdx.x / 32;
  for (auto& bin : counts) bin[column] = 0;
  for (unsigned sample = 0; sample < kSamples; ++sample) {
    ++counts[Scramble(blockIdx.x << 16 | threadIdx.x << 8 | sample) % kBins][column];
  }
  __syncthreads();
  unsigned sum = 0;
  for (const auto& bin : counts) sum += bin[threadIdx.x];
  atomicAdd(total, sum);
}

class ByteCounters : public Workload {
 public:
  void Reset() override { total_.Zero(); }

  void Launch() override { CountInBytes<<<kGridBlocks, kColumns>>>(total_.get()); }

  bool IsRight() const override {
    return total_.ToHost().front() == kGridBlocks * kColumns * kSamples;
  }

 private:
  DeviceVector<unsigned> total_{1};
};

}  // namespace

std::unique_ptr<Workload> MakeByteCounters() { return std::make_unique<ByteCounters>(); }

}  // namespace benchmarks
