// Runs the steps of a pass on the current GPU; shadow/run/steps.h lists them. Each Enqueue function
// only puts work on its stream.

#ifndef WARPSAN_DEVICE_ANALYSIS_H_
#define WARPSAN_DEVICE_ANALYSIS_H_

#include <cuda_runtime_api.h>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "shadow/run/pass.h"

namespace warpsan {

// Device memory for ordering a batch, with an element for each record that it may have.
struct SortSpace {
  uint64_t* keys[2];
  uint32_t* indices[2];
  void* scratch;
  size_t scratch_bytes;
};

cudaError_t GetSortScratchBytes(uint32_t records, size_t& bytes);

// Sorts the first of the space's keys and indices, and points the batch at the result.
cudaError_t EnqueueSort(SortedBatch& batch, const SortSpace& space, cudaStream_t stream);

cudaError_t EnqueueSweep(const Pass& pass, cudaStream_t stream);

// PrepareBatch, for a batch that is not empty. pass.sieve is set, and its claims are zeroed.
// `enqueued` gets the name of each step in turn.
cudaError_t EnqueuePreparation(Pass& pass, const SortSpace& space, cudaStream_t stream,
                               const std::function<void(const char*)>& enqueued);

// Each variant has a source file of its own, as these take longest to compile.
template <Variant kVariant>
struct WorkerKernel {
  // How many the GPU runs at once. Those with signals wait for each other, so no more may start.
  static cudaError_t CountResident(int processors, uint32_t& workers);

  static cudaError_t Enqueue(const Pass& pass, uint32_t workers, cudaStream_t stream);
};

cudaError_t EnqueueFootprints(const Pass& pass, cudaStream_t stream);
cudaError_t EnqueueMarkReview(const Pass& pass, cudaStream_t stream);

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_ANALYSIS_H_
