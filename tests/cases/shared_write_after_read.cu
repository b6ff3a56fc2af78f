// The loop lacks its second barrier, so a fast warp refills the tile while a slow one still reads.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::shared_write_after_read {

constexpr int kThreads = 64;
constexpr int kRounds = 3;

template <bool kFixed>
__global__ void SumMirrored(const int* in, int* out) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  int sum = 0;
  for (int round = 0; round < kRounds; ++round) {
    tile[t] = in[round * kThreads + t];  // [A]
    __syncthreads();
    sum += tile[kThreads - 1 - t];  // [B]
    if (kFixed) __syncthreads();
  }
  out[t] = sum;
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kRounds * kThreads);
  const DeviceArray<int> out(kThreads);
  SumMirrored<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return 3 * (2 * kThreads - 1 - i); });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::shared_write_after_read
