#include "device/analysis.h"

#include <algorithm>
#include <bit>
#include <cub/device/device_radix_sort.cuh>

#include "device/grid.cuh"
#include "shadow/mark_review.h"
#include "shadow/signal_worker.h"
#include "shadow/worker.h"

namespace warpsan {
namespace {

constexpr uint32_t kWorkersPerBlock = 4;
// The analysis waits on memory, so it gains more from warps than it loses to a few spills.
constexpr uint32_t kWorkerBlocksPerProcessor = 6;
// These are often too few to hide each other's waits, as a cluster has just one.
constexpr uint32_t kSignalBlocksPerProcessor = 4;

// Workers with low ids get the work of a small batch, so those are spread over the blocks.
__device__ uint32_t WorkerId() { return threadIdx.x / kLanes * gridDim.x + blockIdx.x; }

__global__ void SweepKernel(const __grid_constant__ Pass pass) {
  SweepChunks(pass, GridIndex() / kLanes * kLanes);
}

__global__ void FindHoleKernel(const __grid_constant__ Pass pass) {
  if (GridIndex() < pass.batch.claimed) FindHole(pass, GridIndex());
}

__global__ void FindLastLaunchKernel(const __grid_constant__ Pass pass) {
  FindLastLaunch(pass, GridIndex());
}

__global__ void SortKeyKernel(const __grid_constant__ Pass pass, uint64_t* keys, uint32_t* order) {
  const uint32_t index = GridIndex();
  if (index >= pass.batch.claimed) return;
  keys[index] = SortKey(pass, index);
  order[index] = index;
}

__global__ void FindSegmentKernel(const __grid_constant__ Pass pass) {
  if (GridIndex() < pass.batch.claimed) FindSegment(pass, GridIndex());
}

__global__ void __launch_bounds__(kWorkersPerBlock* kLanes, kWorkerBlocksPerProcessor)
    WorkerKernel(const __grid_constant__ Pass pass, uint32_t workers) {
  if (WorkerId() < workers) RunWorker(pass, WorkerId());
}

__global__ void __launch_bounds__(kWorkersPerBlock* kLanes, kSignalBlocksPerProcessor)
    SignalWorkerKernel(const __grid_constant__ Pass pass, uint32_t workers) {
  if (WorkerId() < workers) SignalWorker(pass, WorkerId(), workers).Run();
}

__global__ void FootprintKernel(const __grid_constant__ Pass pass) {
  const uint32_t chunk = GridIndex() / kLanes;
  if (chunk >= pass.pool.chunks) return;
  ReadFootprint(pass.pool, pass.code, pass.launches, pass.footprints, chunk);
}

__global__ void MarkReviewKernel(const __grid_constant__ Pass pass) {
  const uint32_t chunk = GridIndex() / kLanes;
  if (chunk < pass.pool.chunks) ReviewMarks(pass, chunk);
}

template <typename Kernel>
cudaError_t CountResident(Kernel kernel, int processors, uint32_t& workers) {
  int blocks = 0;
  const cudaError_t error =
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, kWorkersPerBlock * kLanes, 0);
  workers = std::min(processors * blocks * kWorkersPerBlock, kMaxWorkers);
  return error;
}

}  // namespace

cudaError_t GetSortScratchBytes(uint32_t records, size_t& bytes) {
  cub::DoubleBuffer<uint64_t> keys;
  cub::DoubleBuffer<uint32_t> order;
  return cub::DeviceRadixSort::SortPairs(nullptr, bytes, keys, order, records);
}

cudaError_t GetResidentWorkers(WorkerCounts& workers) {
  int device = 0;
  int processors = 0;
  cudaError_t error = cudaGetDevice(&device);
  if (error == cudaSuccess) {
    error = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  }
  if (error == cudaSuccess) error = CountResident(WorkerKernel, processors, workers.plain);
  if (error == cudaSuccess) error = CountResident(SignalWorkerKernel, processors, workers.signal);
  return error;
}

cudaError_t EnqueueSweep(const Pass& pass, cudaStream_t stream) {
  SweepKernel<<<BlocksFor(pass.pool.chunks, kThreads), kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

cudaError_t EnqueueSegmentation(Pass& pass, const SortSpace& space, cudaStream_t stream) {
  const uint32_t records = pass.batch.claimed;
  const uint32_t blocks = BlocksFor(records, kThreads);
  FindHoleKernel<<<blocks, kThreads, 0, stream>>>(pass);
  if (pass.batch.is_interrupted) FindLastLaunchKernel<<<blocks, kThreads, 0, stream>>>(pass);
  SortKeyKernel<<<blocks, kThreads, 0, stream>>>(pass, space.keys[0], space.order[0]);

  cub::DoubleBuffer<uint64_t> keys(space.keys[0], space.keys[1]);
  cub::DoubleBuffer<uint32_t> order(space.order[0], space.order[1]);
  size_t scratch_bytes = space.scratch_bytes;
  const auto key_bits = static_cast<int>(std::bit_width(pass.ignored_key));
  const cudaError_t error = cub::DeviceRadixSort::SortPairs(space.scratch, scratch_bytes, keys,
                                                            order, records, 0, key_bits, stream);
  if (error != cudaSuccess) return error;
  pass.keys = keys.Current();
  pass.order = order.Current();

  FindSegmentKernel<<<blocks, kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

cudaError_t EnqueueWorkers(const Pass& pass, WorkerCounts workers, cudaStream_t stream) {
  constexpr uint32_t kBlock = kWorkersPerBlock * kLanes;
  WorkerKernel<<<BlocksFor(workers.plain, kWorkersPerBlock), kBlock, 0, stream>>>(pass,
                                                                                  workers.plain);
  if (pass.tracks_signals) {
    SignalWorkerKernel<<<BlocksFor(workers.signal, kWorkersPerBlock), kBlock, 0, stream>>>(
        pass, std::min(workers.signal, pass.max_signal_workers));
  }
  return cudaGetLastError();
}

cudaError_t EnqueueFootprints(const Pass& pass, cudaStream_t stream) {
  FootprintKernel<<<BlocksFor(pass.pool.chunks, kThreads / kLanes), kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

cudaError_t EnqueueMarkReview(const Pass& pass, cudaStream_t stream) {
  MarkReviewKernel<<<BlocksFor(pass.pool.chunks, kThreads / kLanes), kThreads, 0, stream>>>(pass);
  return cudaGetLastError();
}

}  // namespace warpsan
