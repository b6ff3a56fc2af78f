// The kernel of one variant's workers. Only the file that instantiates a variant includes this.

#ifndef WARPSAN_DEVICE_WORKER_KERNEL_CUH_
#define WARPSAN_DEVICE_WORKER_KERNEL_CUH_

#include <algorithm>

#include "device/analysis.h"
#include "device/grid.cuh"
#include "shadow/run/worker.h"

namespace warpsan {

inline constexpr uint32_t kWorkersPerBlock = 4;

// The analysis waits on memory, so it gains more from warps than it loses to a few spills. Workers
// with signals are often too few to hide each other's waits, as a cluster has just one.
template <Variant kVariant>
inline constexpr uint32_t kWorkerBlocksPerProcessor = kVariant == Variant::kBarriers ? 6 : 4;

template <Variant kVariant>
__global__ void __launch_bounds__(kWorkersPerBlock* kLanes, kWorkerBlocksPerProcessor<kVariant>)
    RunWorkers(const __grid_constant__ Pass pass, uint32_t workers) {
  // Workers with low ids get the work of a small batch, so those are spread over the blocks.
  const uint32_t id = threadIdx.x / kLanes * gridDim.x + blockIdx.x;
  if (id < workers) RunWorker<kVariant>(pass, id, workers);
}

template <Variant kVariant>
cudaError_t WorkerKernel<kVariant>::CountResident(int processors, uint32_t& workers) {
  int blocks = 0;
  const cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, RunWorkers<kVariant>, kWorkersPerBlock * kLanes, 0);
  workers = std::min(processors * blocks * kWorkersPerBlock, kMaxWorkers);
  return error;
}

template <Variant kVariant>
cudaError_t WorkerKernel<kVariant>::Enqueue(const Pass& pass, uint32_t workers,
                                            cudaStream_t stream) {
  RunWorkers<kVariant>
      <<<BlocksFor(workers, kWorkersPerBlock), kWorkersPerBlock * kLanes, 0, stream>>>(pass,
                                                                                       workers);
  return cudaGetLastError();
}

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_WORKER_KERNEL_CUH_
