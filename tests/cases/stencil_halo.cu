// The barrier comes before the halo is loaded. One word races: the last thread's right neighbour.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::stencil_halo {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Smooth(const int* in, int* out) {
  __shared__ int tile[kThreads + 2];
  const int t = threadIdx.x;
  tile[t + 1] = in[t + 1];
  if (!kFixed) __syncthreads();
  if (t < 2) {
    const int edge = t * (kThreads + 1);
    tile[edge] = in[edge];  // [A]
  }
  if (kFixed) __syncthreads();
  out[t] = tile[t] + tile[t + 1] + tile[t + 2];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads + 2);
  const DeviceArray<int> out(kThreads);
  Smooth<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return 3 * i + 3; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stencil_halo
