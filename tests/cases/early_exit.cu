// A warp and a half store their values and exit. An exit counts as arriving at the next barrier, so
// the others may read after that barrier, but not before it.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::early_exit {

constexpr int kThreads = 96;
constexpr int kStaying = 48;

template <bool kFixed>
__global__ void Collect(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = in[t];  // [A]
  if (t >= kStaying) return;
  if (kFixed) __syncthreads();
  out[t] = tile[t + kStaying];  // [B]
  if (!kFixed) __syncthreads();
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kStaying);
  Collect<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i + kStaying; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::early_exit
