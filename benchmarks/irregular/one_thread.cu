// One thread makes a long chain of volatile accesses: nothing can be analysed in parallel.

#include <memory>

#include "benchmarks/device_vector.h"
#include "benchmarks/workload.h"

namespace benchmarks {
namespace {

constexpr unsigned kSteps = 1 << 18;

__global__ void CountUp(volatile unsigned* values, unsigned steps, unsigned* last) {
  for (unsigned i = 1; i <= steps; ++i) values[i] = values[i - 1] + 1;
  *last = values[steps];
}

class OneThread : public Workload {
 public:
  void Reset() override {
    values_.Zero();
    last_.Zero();
  }

  void Launch() override { CountUp<<<1, 1>>>(values_.get(), kSteps, last_.get()); }

  bool IsRight() const override { return last_.ToHost().front() == kSteps; }

 private:
  DeviceVector<unsigned> values_{kSteps + 1};
  DeviceVector<unsigned> last_{1};
};

}  // namespace

std::unique_ptr<Workload> MakeOneThread() { return std::make_unique<OneThread>(); }

}  // namespace benchmarks
