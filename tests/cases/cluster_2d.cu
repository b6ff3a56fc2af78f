// In four clusters of 2 x 2, each block overwrites a tile that the block above or below may still
// be reading.
// expect: error unsynchronized-blocks shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::cluster_2d {

constexpr int kSide = 4;

template <bool kFixed>
__global__ void __cluster_dims__(2, 2) Swap(int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  const int block = blockIdx.y * kSide + blockIdx.x;
  tile[t] = block;
  ClusterSync();
  const int theirs = InPeer(tile, ClusterRank() ^ 2)[t];  // [A]
  if constexpr (kFixed) ClusterSync();
  tile[t] = theirs;  // [B]
  ClusterSync();
  out[block * 32 + t] = tile[t ^ 1];
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kSide * kSide * 32);
  Swap<kFixed><<<dim3(kSide, kSide), 32>>>(out.get());
  return out.Holds([](int i) { return (i / 32) ^ kSide; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cluster_2d
