// Two streams store one tile through a map that lies just below the matrix.
// In the fix each has a tile of its own, and they still share the map.
// expect: error unordered-streams global A A
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_streams_share_map {

constexpr int kMapInts = sizeof(CUtensorMap) / sizeof(int);

__global__ void Fill(const CUtensorMap* map, int row, int value) {
  __shared__ __align__(128) int tile[kTileSize];
  tile[threadIdx.x] = value;
  if (!HandTileToOne()) return;
  TENSOR_STORE(map, 0, row, tile);  // [A]
  FinishStores();
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> memory(kMapInts + 2 * kTileSize);
  int* const matrix = memory.get() + kMapInts;
  const CUtensorMap host_map = MapOf({matrix, kTileColumns, 2 * cuuint64_t{kTileRows}});
  auto* const map = reinterpret_cast<CUtensorMap*>(memory.get());
  CHECK_CUDA(cudaMemcpy(map, &host_map, sizeof(host_map), kToDevice));
  const Stream first;
  const Stream second;
  Synchronize();

  Fill<<<1, kTileSize, 0, first.get()>>>(map, 0, 1);
  Fill<<<1, kTileSize, 0, second.get()>>>(map, kFixed ? kTileRows : 0, 2);
  Synchronize();
  int corners[2];
  CHECK_CUDA(cudaMemcpy(corners, matrix + kTileSize - 1, sizeof(corners), kToHost));
  return corners[0] == 1 && corners[1] == 2;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_streams_share_map
