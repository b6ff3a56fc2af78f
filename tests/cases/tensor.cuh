// Tensor-map copies of ints. A copy is a macro, so that a report names the line of the case. Its
// `tile` is in shared memory, aligned to 128, and its `map` is a pointer.

#ifndef WARPSAN_TESTS_CASES_TENSOR_CUH_
#define WARPSAN_TESTS_CASES_TENSOR_CUH_

#include <cuda.h>

#include "tests/cases/bulk.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/streams.h"

#define TENSOR_LOAD(tile, map, column, row, barrier)                                 \
  asm volatile(                                                                      \
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes " \
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(::cases::SharedAddress(tile)),             \
      "l"(map), "r"(column), "r"(row), "r"((barrier).address())                      \
      : "memory")

#define TENSOR_TO_GLOBAL(instruction, map, column, row, tile)                          \
  asm volatile(instruction " [%0, {%1, %2}], [%3];" ::"l"(map), "r"(column), "r"(row), \
               "r"(::cases::SharedAddress(tile))                                       \
               : "memory")
#define TENSOR_STORE(...) \
  TENSOR_TO_GLOBAL("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group", __VA_ARGS__)
#define TENSOR_ADD(...) \
  TENSOR_TO_GLOBAL("cp.reduce.async.bulk.tensor.2d.global.shared::cta.add.bulk_group", __VA_ARGS__)

namespace cases {

// Most cases' tiles have one element for each thread of a block.
constexpr int kTileColumns = 32;
constexpr int kTileRows = 2;
constexpr int kTileSize = kTileColumns * kTileRows;

struct Matrix {
  int* data;
  cuuint64_t columns = kTileColumns;
  cuuint64_t rows = kTileRows;
  cuuint64_t pitch = columns;  // The elements from one row to the next.
  cuuint32_t row_step = 1;     // A tile has every so manyth row.
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
};

inline CUtensorMap MapOf(const Matrix& matrix) {
  const cuuint64_t sizes[] = {matrix.columns, matrix.rows};
  const cuuint64_t stride = matrix.pitch * sizeof(int);
  const cuuint32_t box[] = {kTileColumns, kTileRows * matrix.row_step};
  const cuuint32_t steps[] = {1, matrix.row_step};
  CUtensorMap map{};
  CHECK_DRIVER(cuTensorMapEncodeTiled, &map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix.data, sizes,
               &stride, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, matrix.swizzle,
               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return map;
}

// Called by a whole block. Readies the barrier for one load.
__device__ __forceinline__ void ExpectTile(Mbarrier& full, int bytes = kTileSize * sizeof(int)) {
  if (threadIdx.x == 0) {
    full.Init(1);
    full.ArriveAndExpect(bytes);
  }
  __syncthreads();
}

// Called by a whole block, after it has written a tile. True for the thread that is to store it.
__device__ __forceinline__ bool HandTileToOne() {
  ProxyFence();
  __syncthreads();
  return threadIdx.x == 0;
}

__device__ __forceinline__ void FinishStores() {
  CommitBulk();
  WaitForBulkWrites();
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_TENSOR_CUH_
