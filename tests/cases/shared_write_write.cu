// The first lane of every warp takes itself for the block's leader and stores its own value.
// expect: error missing-barrier shared A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::shared_write_write {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Publish(const int* in, int* out) {
  __shared__ int pivot;
  const int t = threadIdx.x;
  if (kFixed ? t == 0 : t % 32 == 0) {
    pivot = in[t];  // [A]
  }
  __syncthreads();
  out[t] = pivot;
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  Publish<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.HoldsOnly(0);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::shared_write_write
