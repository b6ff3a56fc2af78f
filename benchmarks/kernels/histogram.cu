// A histogram with private bins for each block: shared atomics at random addresses.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr int kBins = kThreads;
constexpr int kGridBlocks = 512;

__global__ void Count(const int* in, int* bins) {
  __shared__ int block_bins[kBins];
  const int t = threadIdx.x;
  in += blockIdx.y * kElements;
  block_bins[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * kThreads + t; i < kElements; i += kGridBlocks * kThreads) {
    atomicAdd(&block_bins[in[i]], 1);
  }
  __syncthreads();
  atomicAdd(&bins[t], block_bins[t]);
}

class Histogram : public Workload {
 public:
  explicit Histogram(int scale) : size_(scale * kElements) {}

  void Reset() override { bins_.Zero(); }

  void Launch() override {
    Count<<<dim3(kGridBlocks, size_ / kElements), kThreads>>>(in_.get(), bins_.get());
  }

  bool IsRight() const override {
    std::vector<int> expected(kBins);
    for (const int bin : host_in_) ++expected[bin];
    return bins_.ToHost() == expected;
  }

 private:
  const int size_;
  const std::vector<int> host_in_ = RandomValues<int>(size_, kBins);
  DeviceVector<int> in_{host_in_};
  DeviceVector<int> bins_{kBins};
};

}  // namespace

std::unique_ptr<Workload> MakeHistogram(int scale) { return std::make_unique<Histogram>(scale); }

}  // namespace benchmarks
