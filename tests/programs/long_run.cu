// Makes over 100 times the records that a buffer of 48M holds. The racing write is the first
// block's first access, and the read is the last block's last.
// expect: error unsynchronized-blocks global A B

#include <cstdio>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::long_run {

constexpr int kThreads = 256;
constexpr int kBlocks = 8192;
constexpr int kRounds = 420;
static_assert(2LL * kRounds * kBlocks * kThreads / 32 > 100LL << 19);

template <bool kFixed>
__global__ void Count(int* message, volatile int* counters) {
  const int index = blockIdx.x * kThreads + threadIdx.x;
  if (index == 0) message[kFixed ? 1 : 0] = 7;  // [A]
#pragma unroll 1
  for (int round = 0; round < kRounds; ++round) counters[index] = counters[index] + 1;
  if (index == kBlocks * kThreads - 1) counters[index] = kRounds + message[0];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> message(2);
  const DeviceArray<int> counters(kBlocks * kThreads);
  Count<kFixed><<<kBlocks, kThreads>>>(message.get(), counters.get());
  std::fputs("launched\n", stderr);
  const bool right = counters.HoldsOnly(kRounds);
  std::fputs(right ? "finished: right\n" : "finished: wrong\n", stderr);
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::long_run
