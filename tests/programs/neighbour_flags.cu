// Every thread hands values to both of its neighbours through a flag of its own, which they poll
// with atomics. In the racy form one row is written after the flag.
// expect: warning missing-warp-sync global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::neighbour_flags {

constexpr int kBlocks = 16;
constexpr int kThreads = 1024;
constexpr int kAll = kBlocks * kThreads;
constexpr int kRows = 8;

template <bool kFixed>
__global__ void Exchange(volatile int* values, int* flags, int* sums) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const auto write = [&](int row) { values[row * kAll + i] = 1; };  // [A]
  for (int row = 1; row < kRows; ++row) write(row);
  if (kFixed) write(0);
  __threadfence();
  atomicExch(flags + i, 1);
  if (!kFixed) write(0);
  int sum = 0;
  for (int side = -1; side <= 1; side += 2) {
    const int other = (i + kAll + side) % kAll;
    for (Backoff backoff; atomicAdd(flags + other, 0) == 0;) backoff.Pause();
    __threadfence();
    for (int row = 0; row < kRows; ++row) sum += values[row * kAll + other];  // [B]
  }
  sums[i] = sum;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> values(kRows * kAll);
  const DeviceArray<int> flags(kAll);
  const DeviceArray<int> sums(kAll);
  Exchange<kFixed><<<kBlocks, kThreads>>>(values.get(), flags.get(), sums.get());
  return sums.HoldsOnly(2 * kRows);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::neighbour_flags
