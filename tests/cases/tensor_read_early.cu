// Threads read a swizzled tile before they wait for it. Its map is in constant memory.
// expect: error missing-wait shared A B
// needs: sm_90

#include "tests/cases/harness.h"
#include "tests/cases/tensor.cuh"

namespace cases::tensor_read_early {

__constant__ CUtensorMap map;

template <bool kFixed>
__global__ void Load(int* out) {
  __shared__ __align__(1024) int tile[kTileSize];
  __shared__ Mbarrier full;
  const int t = threadIdx.x;
  ExpectTile(full);
  if (t == 0) TENSOR_LOAD(tile, &map, 0, 0, full);  // [A]
  __syncthreads();
  if constexpr (kFixed) full.Wait();
  out[t] = tile[t ^ (t / kTileColumns * 4)];  // [B]
  if constexpr (!kFixed) full.Wait();
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kTileSize);
  const DeviceArray<int> out(kTileSize);
  const CUtensorMap made = MapOf({.data = in.get(), .swizzle = CU_TENSOR_MAP_SWIZZLE_128B});
  CHECK_CUDA(cudaMemcpyToSymbol(map, &made, sizeof(made)));
  Load<kFixed><<<1, kTileSize>>>(out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tensor_read_early
