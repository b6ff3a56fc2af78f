#include <algorithm>

#include "device/analysis.h"
#include "device/grid.cuh"
#include "shadow/deferral.h"
#include "shadow/ended_blocks.h"
#include "shadow/keeping.h"
#include "shadow/sieve.h"

namespace warpsan {
namespace {

// Only the GPU knows the number of segments, so so many warps take them in turns.
constexpr uint32_t kMaxSegmentWarps = 8192;

template <void (*kStep)(const Pass&, uint32_t)>
__global__ void RecordKernel(const __grid_constant__ Pass pass) {
  if (GridIndex() < pass.batch.claimed) kStep(pass, GridIndex());
}

// The step is for as many records as a warp has lanes.
template <void (*kStep)(const Pass&, uint32_t)>
__global__ void WarpKernel(const __grid_constant__ Pass pass) {
  kStep(pass, GridIndex() / kLanes * kLanes);
}

template <typename Step>
__device__ void ForSegments(const Pass& pass, Step step) {
  const uint32_t warps = gridDim.x * blockDim.x / kLanes;
  for (uint32_t i = GridIndex() / kLanes; i < pass.batch_status->segments; i += warps) step(i);
}

template <void (*kStep)(const Pass&, uint32_t)>
__global__ void SegmentKernel(const __grid_constant__ Pass pass) {
  ForSegments(pass, [&](uint32_t segment) { kStep(pass, segment); });
}

// Calls step(segment, share), in a kernel whose blocks are warps. A few long segments would leave
// most of the GPU idle, so they are shared among about as many warps as it holds.
template <typename Step>
__device__ void ForShares(const Pass& pass, Step step) {
  constexpr uint32_t kResidentWarps = 1536;
  constexpr uint32_t kMaxShares = 32;
  const uint32_t segments = pass.batch_status->segments;
  const uint32_t shares = max(min(kResidentWarps / max(segments, 1U), kMaxShares), 1U);
  for (uint32_t i = blockIdx.x; i < segments * shares; i += gridDim.x) {
    step(i / shares, Share{i % shares, shares});
  }
}

__global__ void __launch_bounds__(kLanes) SiftSharedKernel(const __grid_constant__ Pass pass) {
  __shared__ WordUsers table[WordTable::kWords];
  SharedSieve sieve(pass, table);
  Tally whole_blocks;
  ForShares(pass, [&](uint32_t segment, Share share) {
    SiftShared(pass, segment, share, sieve, whole_blocks);
  });
}

__global__ void __launch_bounds__(kLanes) SiftOperandsKernel(const __grid_constant__ Pass pass) {
  __shared__ SharedLines lines;
  ForShares(pass,
            [&](uint32_t segment, Share share) { SiftOperands(pass, segment, share, lines); });
}

__global__ void RetireKernel(const __grid_constant__ Pass pass) {
  Tally accesses;
  Tally blocks;
  ForSegments(pass, [&](uint32_t segment) { RetireSegment(pass, segment, accesses, blocks); });
}

}  // namespace

cudaError_t EnqueueSieve(const Pass& pass, cudaStream_t stream) {
  const uint32_t blocks = BlocksFor(pass.batch.claimed, kThreads);
  const uint32_t warps = std::min(pass.batch.claimed, kMaxSegmentWarps);
  const uint32_t segment_blocks = BlocksFor(warps, kThreads / kLanes);
  RecordKernel<NoteRecord><<<blocks, kThreads, 0, stream>>>(pass);
  RecordKernel<ClaimLines><<<blocks, kThreads, 0, stream>>>(pass);
  RecordKernel<ContestLines><<<blocks, kThreads, 0, stream>>>(pass);
  RecordKernel<ClearLines><<<blocks, kThreads, 0, stream>>>(pass);
  if (pass.batch.is_interrupted) {
    SegmentKernel<FindRunningBlock><<<segment_blocks, kThreads, 0, stream>>>(pass);
    SegmentKernel<DeferSegment><<<segment_blocks, kThreads, 0, stream>>>(pass);
  }
  RecordKernel<MarkAnalysed><<<blocks, kThreads, 0, stream>>>(pass);
  SiftSharedKernel<<<warps, kLanes, 0, stream>>>(pass);
  if (pass.tracks_signals) {
    SiftOperandsKernel<<<warps, kLanes, 0, stream>>>(pass);
    SegmentKernel<MarkEndedBlock><<<segment_blocks, kThreads, 0, stream>>>(pass);
  }
  RecordKernel<SiftGlobal><<<blocks, kThreads, 0, stream>>>(pass);
  RecordKernel<KeepRuns><<<blocks, kThreads, 0, stream>>>(pass);
  WarpKernel<PackLanes><<<blocks, kThreads, 0, stream>>>(pass);
  if (pass.tracks_signals) WarpKernel<PlantLanes><<<blocks, kThreads, 0, stream>>>(pass);
  RetireKernel<<<segment_blocks, kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

}  // namespace warpsan
