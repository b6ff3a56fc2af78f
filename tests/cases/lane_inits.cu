// The first threads each initialize one mbarrier, while all fill a table. The optimizer puts the
// init under a uniform predicate, and the warps that pass it with that false get a callback too.
// The only race is that the table is filled a second time.
// expect: error missing-barrier shared A B
// needs: sm_90

#include <cuda/ptx>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::lane_inits {

constexpr int kThreads = 128;
constexpr int kStages = 4;

struct Storage {
  int table[kThreads];
  cuda::std::uint64_t full[kStages];
};

template <bool kFixed>
__global__ void Reverse(int* out) {
  __shared__ Storage shared;
  const int t = threadIdx.x;
  shared.table[t] = t + 1;
  if (t < kStages) cuda::ptx::mbarrier_init(&shared.full[t], kThreads);
  __syncthreads();
  for (cuda::std::uint64_t& stage : shared.full) {
    cuda::ptx::mbarrier_arrive(&stage);
    for (Backoff backoff; !cuda::ptx::mbarrier_try_wait_parity(&stage, 0);) backoff.Pause();
  }
  if constexpr (!kFixed) shared.table[t] = 0;  // [A]
  out[t] = shared.table[kThreads - 1 - t];     // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kThreads);
  Reverse<kFixed><<<1, kThreads>>>(out.get());
  return out.Holds([](int i) { return kThreads - i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::lane_inits
