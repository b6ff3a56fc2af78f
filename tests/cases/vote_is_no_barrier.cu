// A warp moves its even values to the front of a queue, and takes a vote as proof that every lane
// has stored its own.
// expect: warning missing-warp-sync global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::vote_is_no_barrier {

constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Partition(const int* in, int* queue, int* out) {
  const int t = threadIdx.x;
  const int value = in[t];
  const unsigned odd = __ballot_sync(~0U, value % 2);
  const int odd_before = __popc(odd & ((1U << t) - 1));
  const int slot = value % 2 == 0 ? t - odd_before : __popc(~odd) + odd_before;
  queue[slot] = value;  // [A]
  const bool all_stored = __all_sync(~0U, slot < kThreads) != 0;
  if constexpr (kFixed) __syncwarp();
  if (all_stored) {
    out[t] = queue[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> queue(kThreads);
  const DeviceArray<int> out(kThreads);
  Partition<kFixed><<<1, kThreads>>>(in.get(), queue.get(), out.get());
  return out.Holds([](int i) { return i % 16 * 2 + i / 16; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::vote_is_no_barrier
