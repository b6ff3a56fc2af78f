// A warp's ballot stands where the block's counting barrier belongs.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::syncthreads_count {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void AddOddCount(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  const int value = in[t];
  tile[t] = value;  // [A]
  const int odd = kFixed ? __syncthreads_count(value % 2) : __popc(__ballot_sync(~0u, value % 2));
  out[t] = tile[t ^ 32] + odd;  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  AddOddCount<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return (i ^ 32) + kThreads / 2; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::syncthreads_count
