// The steps that run over all chunks of the pool.

#include "device/analysis.h"
#include "device/grid.cuh"
#include "shadow/run/sweep.h"
#include "shadow/witness/footprint.h"
#include "shadow/witness/mark_review.h"

namespace warpsan {
namespace {

__global__ void SweepKernel(const __grid_constant__ Pass pass) {
  SweepChunks(pass, GridIndex() / kLanes * kLanes);
}

// A warp for each chunk.
template <auto kStep>
__global__ void ChunkKernel(const __grid_constant__ Pass pass) {
  const uint32_t chunk = GridIndex() / kLanes;
  if (chunk < pass.pool.chunks) kStep(pass.pool, pass.launches, pass.footprints, chunk);
}

template <auto kStep>
cudaError_t EnqueueForChunks(const Pass& pass, cudaStream_t stream) {
  ChunkKernel<kStep><<<BlocksFor(pass.pool.chunks, kThreads / kLanes), kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

}  // namespace

cudaError_t EnqueueSweep(const Pass& pass, cudaStream_t stream) {
  SweepKernel<<<BlocksFor(pass.pool.chunks, kThreads), kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

cudaError_t EnqueueFootprints(const Pass& pass, cudaStream_t stream) {
  return EnqueueForChunks<ReadFootprint>(pass, stream);
}

cudaError_t EnqueueMarkReview(const Pass& pass, cudaStream_t stream) {
  return EnqueueForChunks<ReviewMarks>(pass, stream);
}

}  // namespace warpsan
