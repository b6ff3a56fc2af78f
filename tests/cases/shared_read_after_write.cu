// Each warp reads what the other one stores, with no barrier in between.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::shared_read_after_write {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Reverse(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = in[t];  // [A]
  if (kFixed) __syncthreads();
  out[t] = tile[kThreads - 1 - t];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  Reverse<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return kThreads - 1 - i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::shared_read_after_write
