// The mask is one lane short, and that lane's word is the one that is read.
// expect: warning missing-warp-sync shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::syncwarp_partial_mask {

constexpr int kThreads = 32;
constexpr int kGroup = 16;

template <bool kFixed>
__global__ void ReadLast(const int* in, int* out) {
  __shared__ int tile[kThreads];
  constexpr int kMembers = kFixed ? kGroup : kGroup - 1;
  const int t = threadIdx.x;
  tile[t] = in[t];  // [A]
  if (t < kMembers) {
    __syncwarp((1u << kMembers) - 1);
    if (t == 0) {
      *out = tile[kGroup - 1];  // [B]
    }
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(1);
  ReadLast<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.HoldsOnly(kGroup - 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::syncwarp_partial_mask
