// One launch of one store: all that a tool adds to this is its start and its end.

#include "benchmarks/check_cuda.h"
#include "benchmarks/device_vector.h"
#include "benchmarks/measure.h"

namespace {

__global__ void Store(int* out) { *out = 1; }

}  // namespace

int main() {
  if (!benchmarks::HasGpu("trivial")) return benchmarks::kNoGpu;
  const benchmarks::DeviceVector<int> out(1);
  Store<<<1, 1>>>(out.get());
  return out.ToHost().front() == 1 ? 0 : 1;
}
