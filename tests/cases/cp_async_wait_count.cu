// A pipeline lets one group too many stay in flight.
// expect: error missing-wait shared A B
// needs: sm_80

#include "tests/cases/async.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::cp_async_wait_count {

constexpr int kThreads = 64;
constexpr int kAhead = 2;
// One to spare, so that the racy form never has two copies to one stage in flight.
constexpr int kStages = kAhead + 2;
constexpr int kTiles = 6;

template <bool kFixed>
__global__ void Stream(int* in, int* out) {
  __shared__ int stages[kStages][kThreads];
  const int t = threadIdx.x;
  for (int next = 0; next < kTiles + kAhead; ++next) {
    if (next < kTiles) {
      COPY_ASYNC(&stages[next % kStages][t], &in[next * kThreads + t]);  // [A]
    }
    CommitCopies();
    const int tile = next - kAhead;
    if (tile < 0) continue;
    WaitForCopies<(kFixed ? kAhead : kAhead + 1)>();
    __syncthreads();
    out[tile * kThreads + (t ^ 32)] = stages[tile % kStages][t ^ 32];  // [B]
    __syncthreads();
  }
  WaitForCopies();
}

template <bool kFixed>
bool Run() {
  return Copies(Stream<kFixed>, 1, kThreads, kTiles * kThreads);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_wait_count
