// The consumers of a pipeline of tensor-map copies release a stage before they read it.
// expect: error missing-barrier shared A B
// build: optimized
// gap: tensor-copies
// needs: sm_90

#include <cuda.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"

namespace cases::tensor_stage_released_early {

#define TENSOR_LOAD(tile, map, row, barrier)                                         \
  asm volatile(                                                                      \
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes " \
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(SharedAddress(tile)),                      \
      "l"(&(map)), "r"(0), "r"(row), "r"((barrier).address())                        \
      : "memory")

constexpr int kColumns = 32;
constexpr int kRowsInTile = 2;
constexpr int kConsumers = kRowsInTile * kColumns;
constexpr int kStages = 2;
constexpr int kTiles = 5;

template <bool kFixed>
__global__ void Stream(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ __align__(128) int stages[kStages][kConsumers];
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
      TENSOR_LOAD(stages[stage], map, tile * kRowsInTile, full[stage]);  // [A]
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

// The driver is asked through the runtime, so that the program links without it.
inline bool Describe(int* matrix, CUtensorMap* map) {
  void* entry = nullptr;
  CHECK_CUDA(
      cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &entry, 12000, cudaEnableDefault));
  if (entry == nullptr) return false;
  const auto encode = reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(entry);
  const cuuint64_t sizes[] = {kColumns, cuuint64_t{kTiles} * kRowsInTile};
  const cuuint64_t row_bytes = kColumns * sizeof(int);
  const cuuint32_t box[] = {kColumns, kRowsInTile};
  const cuuint32_t steps[] = {1, 1};
  return encode(map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, sizes, &row_bytes, box, steps,
                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kTiles * kConsumers);
  const DeviceArray<int> out(kTiles * kConsumers);
  CUtensorMap map{};
  if (!Describe(in.get(), &map)) return false;
  Stream<kFixed><<<1, kConsumers + 32>>>(map, out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_stage_released_early
