// All lanes read a stage and one releases it, with no warp sync between.
// expect: warning missing-warp-sync shared A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::stage_released_by_lane {

constexpr int kConsumers = 64;
constexpr int kStages = 2;
constexpr int kTiles = 5;

template <bool kFixed>
__global__ void Stream(int* in, int* out) {
  __shared__ __align__(16) int stages[kStages][kConsumers];
  __shared__ Mbarrier full[kStages];
  __shared__ Mbarrier empty[kStages];
  const int t = threadIdx.x;
  if (t < kStages) {
    full[t].Init(1);
    empty[t].Init(kConsumers / 32);
  }
  __syncthreads();
  if (t == kConsumers) {
    for (int tile = 0; tile < kTiles; ++tile) {
      const int stage = tile % kStages;
      if (tile >= kStages) empty[stage].Wait(tile / kStages - 1);
      full[stage].ArriveAndExpect(sizeof(stages[stage]));
      BULK_LOAD(stages[stage], &in[tile * kConsumers], full[stage]);  // [A]
    }
  } else if (t < kConsumers) {
    for (int tile = 0; tile < kTiles; ++tile) {
      const int stage = tile % kStages;
      full[stage].Wait(tile / kStages);
      // A lane that fell a whole phase behind would wait for ever.
      if constexpr (!kFixed) __syncwarp();
      out[tile * kConsumers + t] = stages[stage][t];  // [B]
      if constexpr (kFixed) __syncwarp();
      if (t % 32 == 0) empty[stage].Arrive();
    }
  }
}

template <bool kFixed>
bool Run() {
  return Copies(Stream<kFixed>, 1, kConsumers + 32, kTiles * kConsumers);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stage_released_by_lane
