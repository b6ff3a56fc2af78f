// A block refills a tile that a bulk store may still be reading.
// expect: error missing-wait shared A B
// needs: sm_90

#include "tests/cases/bulk.cuh"
#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/mbarrier.cuh"

namespace cases::bulk_store_source_reused {

constexpr int kThreads = 64;
constexpr int kTiles = 2;

template <bool kFixed>
__global__ void Stream(int* in, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  const int t = threadIdx.x;
  for (int first = 0; first < kTiles * kThreads; first += kThreads) {
    tile[t] = in[first + t];  // [B]
    ProxyFence();
    __syncthreads();
    if (t == 0) {
      BULK_STORE(&out[first], tile);  // [A]
      CommitBulk();
      if constexpr (kFixed) WaitForBulkReads();
    }
    __syncthreads();
  }
  if (t == 0) WaitForBulkWrites();
}

template <bool kFixed>
bool Run() {
  return Copies(Stream<kFixed>, 1, kThreads, kTiles * kThreads);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::bulk_store_source_reused
