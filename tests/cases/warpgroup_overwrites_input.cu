// Five warps read a word, and one of them then overwrites it after a barrier of only four.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::warpgroup_overwrites_input {

constexpr int kWarps = 5;

template <bool kFixed>
__global__ void Use(int* word, int* out) {
  constexpr int kMeeting = kFixed ? kWarps : kWarps - 1;
  const int t = threadIdx.x;
  // The fifth warp is the last to read, and yet reads before the write.
  if (t >= 32 * (kWarps - 1)) __nanosleep(50'000);
  out[t] = *word;  // [A]
  if (t < 32 * kMeeting) NamedBarrier<1, kMeeting>::Sync();
  if (t != 0) return;
  __nanosleep(500'000);
  *word = 1;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> word(1);
  const DeviceArray<int> out(32 * kWarps);
  Use<kFixed><<<1, 32 * kWarps>>>(word.get(), out.get());
  return out.HoldsOnly(0);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::warpgroup_overwrites_input
