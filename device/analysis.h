// Runs the steps of shadow/pass.h on the current GPU. Each Enqueue function only puts work on
// its stream.

#ifndef WARPSAN_DEVICE_ANALYSIS_H_
#define WARPSAN_DEVICE_ANALYSIS_H_

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "shadow/pass.h"

namespace warpsan {

// Device memory for ordering a batch, with an element for each record that it may have.
struct SortSpace {
  uint64_t* keys[2];
  uint32_t* order[2];
  void* scratch;
  size_t scratch_bytes;
};

cudaError_t GetSortScratchBytes(uint32_t records, size_t& bytes);

// Of launches that track no signals, and of those that do.
struct WorkerCounts {
  uint32_t plain;
  uint32_t signal;
};

// How many workers the GPU runs at once. Signal workers wait for each other, so no more may start.
cudaError_t GetResidentWorkers(WorkerCounts& workers);

cudaError_t EnqueueSweep(const Pass& pass, cudaStream_t stream);

// Splits a batch that is not empty into segments, and sets pass.keys and pass.order.
cudaError_t EnqueueSegmentation(Pass& pass, const SortSpace& space, cudaStream_t stream);

// pass.sieve is set, and its claims are zeroed.
cudaError_t EnqueueSieve(const Pass& pass, cudaStream_t stream);

cudaError_t EnqueueWorkers(const Pass& pass, WorkerCounts workers, cudaStream_t stream);
cudaError_t EnqueueFootprints(const Pass& pass, cudaStream_t stream);
cudaError_t EnqueueMarkReview(const Pass& pass, cudaStream_t stream);

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_ANALYSIS_H_
