// Threads climb a binary tree from its leaves. The first to reach a node stops, and the second goes
// on with its sibling's sum, which it reads with no acquire.
// expect: warning missing-acquire global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::tree_refit {

constexpr int kLeaves = 8;

// Node 1 is the root, and node n has the children 2n and 2n + 1.
template <bool kFixed>
__global__ void Refit(int* sums, int* arrivals, int* total) {
  int sum = blockIdx.x + 1;
  for (int node = kLeaves + blockIdx.x; node > 1; node /= 2) {
    sums[node] = sum;  // [A]
    __threadfence();
    if (atomicAdd(&arrivals[node / 2], 1) == 0) return;
    if constexpr (kFixed) __threadfence();
    sum += sums[node ^ 1];  // [B]
  }
  *total = sum;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> sums(2 * kLeaves);
  const DeviceArray<int> arrivals(kLeaves);
  const DeviceArray<int> total(1);
  Refit<kFixed><<<kLeaves, 1>>>(sums.get(), arrivals.get(), total.get());
  return total.HoldsOnly(kLeaves * (kLeaves + 1) / 2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tree_refit
