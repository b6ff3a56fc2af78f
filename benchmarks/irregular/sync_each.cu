// A thousand launches of one thread, with a wait after each: the cost of a synchronization.

#include <memory>

#include "benchmarks/check_cuda.h"
#include "benchmarks/device_vector.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr int kLaunches = 1000;

__global__ void Increment(int* count) { ++*count; }

class SyncEach : public Workload {
 public:
  void Reset() override { count_.Zero(); }

  void Launch() override {
    for (int launch = 0; launch < kLaunches; ++launch) {
      Increment<<<1, 1>>>(count_.get());
      CHECK_CUDA(cudaDeviceSynchronize());
    }
  }

  bool IsRight() const override { return count_.ToHost().front() == kLaunches; }

 private:
  DeviceVector<int> count_{1};
};

}  // namespace

std::unique_ptr<Workload> MakeSyncEach() { return std::make_unique<SyncEach>(); }

}  // namespace benchmarks
