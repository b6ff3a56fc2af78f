// A thousand launches that do next to nothing, with no wait between them: the cost of a launch.

#include <memory>
#include <vector>

#include "benchmarks/device_vector.h"
#include "benchmarks/random_values.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr int kLaunches = 1000;
constexpr int kSize = 4 * kThreads;

__global__ void Accumulate(const int* in, int* sums) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  sums[i] += in[i];
}

class SmallLaunches : public Workload {
 public:
  explicit SmallLaunches(int scale) : launches_(scale * kLaunches) {}

  void Reset() override { sums_.Zero(); }

  void Launch() override {
    for (int launch = 0; launch < launches_; ++launch) {
      Accumulate<<<kSize / kThreads, kThreads>>>(in_.get(), sums_.get());
    }
  }

  bool IsRight() const override {
    std::vector<int> expected = host_in_;
    for (int& value : expected) value *= launches_;
    return sums_.ToHost() == expected;
  }

 private:
  const int launches_;
  const std::vector<int> host_in_ = RandomValues<int>(kSize, kExactBound);
  DeviceVector<int> in_{host_in_};
  DeviceVector<int> sums_{kSize};
};

}  // namespace

std::unique_ptr<Workload> MakeSmallLaunches(int scale) {
  return std::make_unique<SmallLaunches>(scale);
}

}  // namespace benchmarks
