// The fences are right, but the counter between them has block scope. Its atomics race with one
// another, and order nothing between the two blocks.
// expect: error scope-too-narrow global A B
// expect: error scope-too-narrow global C C

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::block_scoped_counter {

template <bool kFixed>
__global__ void Sum(int* partial, int* done, int* total) {
  const int mine = blockIdx.x + 1;
  partial[blockIdx.x] = mine;  // [A]
  __threadfence();
  const int earlier = kFixed ? atomicAdd(done, 1) : atomicAdd_block(done, 1);  // [C]
  if (earlier == 0) return;
  __threadfence();
  *total = mine + partial[1 - blockIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  return Reduces(Sum<kFixed>, 2, 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::block_scoped_counter
