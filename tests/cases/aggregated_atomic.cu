// Every lane counts itself with an atomic, and every lane of another block polls with one. The
// optimizer has one lane execute each for its warp, which must release and acquire for them all.
// The racy form's writers do not fence.
// expect: error missing-release global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::aggregated_atomic {

constexpr int kThreads = 32;

// Polls are counted above the writers, in the same word: adding 0 would not be aggregated.
constexpr int kPoll = 2 * kThreads;

template <bool kFixed>
__global__ void Pass(int* data, int* count, int* out) {
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    data[t] = t + 1;  // [A]
    if constexpr (kFixed) __threadfence();
    atomicAdd(count, 1);
  } else {
    for (Backoff backoff; (atomicAdd(count, kPoll) & kThreads) == 0;) backoff.Pause();
    __threadfence();
    out[t] = data[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  return HandsOver(Pass<kFixed>, 2, kThreads);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::aggregated_atomic
