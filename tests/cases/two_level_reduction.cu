// The last block of each group adds up the group, and the last group adds up the groups. Only the
// first level releases. Each last block resets its counter with a plain store, which is no race.
// expect: error missing-release global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::two_level_reduction {

constexpr int kGroups = 2;
constexpr int kGroupSize = 3;
constexpr int kBlocks = kGroups * kGroupSize;
constexpr int kThreads = 64;

struct Level {
  int* sums;
  int* done;
};

template <bool kFixed>
__global__ void Sum(Level blocks, Level groups, int* totals) {
  const int t = threadIdx.x;
  const int group = blockIdx.x / kGroupSize;
  blocks.sums[blockIdx.x * kThreads + t] = blockIdx.x + 1;
  if (!IsLastBlock<Fences::kBoth>(&blocks.done[group], kGroupSize)) return;
  if (t == 0) blocks.done[group] = 0;

  int group_sum = 0;
  for (int i = 0; i < kGroupSize; ++i) {
    group_sum += blocks.sums[(group * kGroupSize + i) * kThreads + t];
  }
  groups.sums[group * kThreads + t] = group_sum;  // [A]
  constexpr Fences kFences = kFixed ? Fences::kBoth : Fences::kAcquire;
  if (!IsLastBlock<kFences>(groups.done, kGroups)) return;
  if (t == 0) *groups.done = 0;

  int total = 0;
  for (int i = 0; i < kGroups; ++i) {
    total += groups.sums[i * kThreads + t];  // [B]
  }
  totals[t] = total;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> block_sums(kBlocks * kThreads);
  const DeviceArray<int> blocks_done(kGroups);
  const DeviceArray<int> group_sums(kGroups * kThreads);
  const DeviceArray<int> groups_done(1);
  const DeviceArray<int> totals(kThreads);
  Sum<kFixed><<<kBlocks, kThreads>>>({block_sums.get(), blocks_done.get()},
                                     {group_sums.get(), groups_done.get()}, totals.get());
  return totals.HoldsOnly(kBlocks * (kBlocks + 1) / 2) && blocks_done.HoldsOnly(0) &&
         groups_done.HoldsOnly(0);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::two_level_reduction
