// The bins are spread over a cluster. A block zeroes its own while its peer counts in them.
// expect: error plain-vs-atomic shared A B
// needs: sm_90

#include "tests/cases/clusters.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::cluster_histogram {

constexpr int kBlocks = 2;
constexpr int kThreads = 64;
constexpr int kBinsInBlock = 8;
constexpr int kBins = kBlocks * kBinsInBlock;

template <bool kFixed>
__global__ void __cluster_dims__(kBlocks) Count(const int* in, int* counts) {
  __shared__ int bins[kBinsInBlock];
  const int t = threadIdx.x;
  const int rank = ClusterRank();
  if constexpr (!kFixed) ClusterSync();
  if (t < kBinsInBlock) {
    bins[t] = 0;  // [A]
  }
  if constexpr (kFixed) {
    ClusterSync();
  } else {
    __syncthreads();
  }
  const int bin = in[rank * kThreads + t] % kBins;
  atomicAdd(InPeer(&bins[bin % kBinsInBlock], bin / kBinsInBlock), 1);  // [B]
  ClusterSync();
  if (t < kBinsInBlock) counts[rank * kBinsInBlock + t] = bins[t];
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kBlocks * kThreads);
  const DeviceArray<int> counts(kBins);
  Count<kFixed><<<kBlocks, kThreads>>>(in.get(), counts.get());
  return counts.HoldsOnly(kBlocks * kThreads / kBins);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cluster_histogram
