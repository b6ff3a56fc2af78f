// The consumers of a pipeline of tensor-map copies release a stage before they read it.
// expect: error missing-barrier shared A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_stage_released_early {

constexpr int kStages = 2;
constexpr int kTiles = 5;

template <bool kFixed>
__global__ void Pass(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ __align__(128) int stages[kStages][kTileSize];
  __shared__ Mbarrier full[kStages];
  __shared__ Mbarrier empty[kStages];
  const int t = threadIdx.x;
  if (t < kStages) {
    full[t].Init(1);
    empty[t].Init(kTileSize);
  }
  __syncthreads();
  if (t == kTileSize) {
    for (int tile = 0; tile < kTiles; ++tile) {
      const int stage = tile % kStages;
      if (tile >= kStages) empty[stage].Wait(tile / kStages - 1);
      TENSOR_LOAD(stages[stage], &map, 0, tile * kTileRows, full[stage]);  // [A]
      full[stage].ArriveAndExpect(sizeof(stages[stage]));
    }
  } else if (t < kTileSize) {
    for (int tile = 0; tile < kTiles; ++tile) {
      const int stage = tile % kStages;
      full[stage].Wait(tile / kStages);
      if constexpr (!kFixed) empty[stage].Arrive();
      out[tile * kTileSize + t] = stages[stage][t];  // [B]
      if constexpr (kFixed) empty[stage].Arrive();
    }
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kTiles * kTileSize);
  const DeviceArray<int> out(kTiles * kTileSize);
  const CUtensorMap map = MapOf({.data = in.get(), .rows = cuuint64_t{kTiles} * kTileRows});
  Pass<kFixed><<<1, kTileSize + 32>>>(map, out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_stage_released_early
