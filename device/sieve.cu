#include <algorithm>

#include "device/analysis.h"
#include "device/grid.cuh"
#include "shadow/sieve.h"

namespace warpsan {
namespace {

// Only the GPU knows the number of segments, so so many warps take them in turns.
constexpr uint32_t kMaxSegmentWarps = 8192;

template <void (*kStep)(const Pass&, uint32_t)>
__global__ void RecordKernel(const __grid_constant__ Pass pass) {
  if (GridIndex() < pass.batch.claimed) kStep(pass, GridIndex());
}

__global__ void __launch_bounds__(kLanes) SiftSharedKernel(const __grid_constant__ Pass pass) {
  __shared__ WordUsers table[SharedSieve::kWords];
  SharedSieve sieve(pass, table);
  for (uint32_t i = blockIdx.x; i < pass.batch_status->segments; i += gridDim.x) {
    SiftShared(pass, i, sieve);
  }
}

__global__ void RetireKernel(const __grid_constant__ Pass pass) {
  const uint32_t warps = gridDim.x * blockDim.x / kLanes;
  for (uint32_t i = GridIndex() / kLanes; i < pass.batch_status->segments; i += warps) {
    RetireSegment(pass, i);
  }
}

}  // namespace

cudaError_t EnqueueSieve(const Pass& pass, cudaStream_t stream) {
  const uint32_t blocks = BlocksFor(pass.batch.claimed, kThreads);
  const uint32_t warps = std::min(pass.batch.claimed, kMaxSegmentWarps);
  RecordKernel<NoteRecord><<<blocks, kThreads, 0, stream>>>(pass);
  SiftSharedKernel<<<warps, kLanes, 0, stream>>>(pass);
  RecordKernel<ClaimLines><<<blocks, kThreads, 0, stream>>>(pass);
  RecordKernel<ContestLines><<<blocks, kThreads, 0, stream>>>(pass);
  RecordKernel<SiftGlobal><<<blocks, kThreads, 0, stream>>>(pass);
  RecordKernel<PackWitnesses><<<blocks, kThreads, 0, stream>>>(pass);
  RetireKernel<<<BlocksFor(warps, kThreads / kLanes), kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

}  // namespace warpsan
