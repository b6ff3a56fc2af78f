// The consumers of a pipeline of bulk copies release a stage before they read it.
// expect: error missing-barrier shared A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::stage_released_early {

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
    empty[t].Init(kConsumers);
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
      if constexpr (!kFixed) empty[stage].Arrive();
      out[tile * kConsumers + t] = stages[stage][t];  // [B]
      if constexpr (kFixed) empty[stage].Arrive();
    }
  }
}

template <bool kFixed>
bool Run() {
  return Copies(Stream<kFixed>, 1, kConsumers + 32, kTiles * kConsumers);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stage_released_early
