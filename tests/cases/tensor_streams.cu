// One stream loads a tile that another stores, with no event between them.
// expect: error unordered-streams global A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_streams {

__global__ void Produce(const __grid_constant__ CUtensorMap map) {
  __shared__ __align__(128) int tile[kTileSize];
  tile[threadIdx.x] = threadIdx.x + 1;
  if (!HandTileToOne()) return;
  TENSOR_STORE(&map, 0, 0, tile);  // [A]
  FinishStores();
}

__global__ void Consume(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ __align__(128) int tile[kTileSize];
  __shared__ Mbarrier full;
  ExpectTile(full);
  if (threadIdx.x == 0) TENSOR_LOAD(tile, &map, 0, 0, full);  // [B]
  full.Wait();
  out[threadIdx.x] = tile[threadIdx.x];
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kTileSize);
  const DeviceArray<int> out(kTileSize);
  const CUtensorMap map = MapOf({data.get()});
  const Stream producer;
  const Stream consumer;
  Synchronize();

  Produce<<<1, kTileSize, 0, producer.get()>>>(map);
  if (kFixed) consumer.Follow(producer);
  Consume<<<1, kTileSize, 0, consumer.get()>>>(map, out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_streams
