// Word that the first block's data is ready passes from block to block, each with its own flag. One
// in the middle passes it on with no fence.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::chain_weak_link {

constexpr int kBlocks = 5;
constexpr int kWeakLink = 2;

template <bool kFixed>
__global__ void Relay(int* data, int* flags, int* out) {
  const int block = blockIdx.x;
  if (block == 0) {
    *data = 1;  // [A]
  } else {
    WaitFor(&flags[block - 1]);
  }
  if (block == kWeakLink) {
    // Another instruction than the other links', so that the compiler cannot merge the two paths.
    if constexpr (kFixed) __threadfence();
    atomicExch(&flags[block], 1);
    return;
  }
  __threadfence();
  if (block < kBlocks - 1) {
    Signal(&flags[block]);
  } else {
    *out = *data;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Relay<kFixed>, kBlocks, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::chain_weak_link
