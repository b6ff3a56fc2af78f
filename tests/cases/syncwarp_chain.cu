// Lane 1 meets both the writer and the reader. That orders them only if it meets the writer first.
// expect: warning missing-warp-sync shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::syncwarp_chain {

constexpr int kThreads = 32;

__device__ void Meet(unsigned lanes) {
  if (lanes >> threadIdx.x & 1) __syncwarp(lanes);
}

template <bool kFixed>
__global__ void Relay(const int* in, int* out) {
  __shared__ int message;
  if (threadIdx.x == 0) {
    message = in[1];  // [A]
  }
  Meet(kFixed ? 0b011 : 0b110);
  Meet(kFixed ? 0b110 : 0b011);
  if (threadIdx.x == 2) {
    *out = message;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(2);
  const DeviceArray<int> out(1);
  Relay<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::syncwarp_chain
