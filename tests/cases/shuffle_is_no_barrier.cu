// Lanes exchange values in shared memory, and rely on a shuffle and a vote to order them.
// expect: warning missing-warp-sync shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::shuffle_is_no_barrier {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Exchange(int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = t;  // [A]
  const int last = __shfl_sync(~0U, t, kThreads - 1);
  const int odd = __popc(__ballot_sync(~0U, t % 2));
  if (kFixed) __syncwarp();
  out[t] = tile[t ^ 1] + last + odd;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kThreads);
  Exchange<kFixed><<<1, kThreads>>>(out.get());
  return out.Holds([](int i) { return (i ^ 1) + 31 + 16; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::shuffle_is_no_barrier
