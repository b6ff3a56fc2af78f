// A copy on another stream overwrites a constant that a kernel reads. The fix sets its neighbour.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::constant_scalar {

constexpr int kThreads = 32;

__constant__ int factors[2] = {3, 4};

__global__ void Scale(int* data) {
  data[threadIdx.x] *= factors[0];  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data = Iota(kThreads);
  const PinnedArray next(1, 3);
  const Stream compute;
  const Stream upload;
  const size_t at = kFixed ? sizeof(int) : 0;
  Synchronize();

  Scale<<<1, kThreads, 0, compute.get()>>>(data.get());
  CHECK_CUDA(cudaMemcpyToSymbolAsync(factors, next.get(), 4, at, kToDevice, upload.get()));  // [B]
  return data.Holds([](int i) { return 3 * i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::constant_scalar
