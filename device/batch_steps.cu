// The executor of shadow/run/steps.h for the GPU: a kernel for each step.

#include <algorithm>

#include "device/analysis.h"
#include "device/grid.cuh"
#include "shadow/run/steps.h"

namespace warpsan {
namespace {

// Only the GPU knows the number of segments, so so many warps take them in turns.
constexpr uint32_t kMaxSegmentWarps = 8192;

template <auto kStep>
__global__ void RecordKernel(const __grid_constant__ Pass pass) {
  if (GridIndex() < pass.batch.claimed) RunStep<kStep>(pass, GridIndex());
}

template <auto kStep>
__global__ void WarpKernel(const __grid_constant__ Pass pass) {
  RunStep<kStep>(pass, GridIndex() / kLanes * kLanes);
}

__global__ void SortKeyKernel(const __grid_constant__ Pass pass, uint64_t* keys,
                              uint32_t* indices) {
  const uint32_t index = GridIndex();
  if (index >= pass.batch.claimed) return;
  keys[index] = SortKey(pass, index);
  indices[index] = index;
}

template <typename Step>
__global__ void SegmentKernel(const __grid_constant__ Pass pass) {
  const SieveView view = pass.sieve_view();
  Step step(view);
  const uint32_t warps = gridDim.x * blockDim.x / kLanes;
  for (uint32_t i = GridIndex() / kLanes; i < pass.batch.status->segments; i += warps) step(i);
}

// Its blocks are warps. A few long segments would leave most of the GPU idle, so they are shared
// among about as many warps as it holds.
template <typename Step>
__global__ void __launch_bounds__(kLanes) ShareKernel(const __grid_constant__ Pass pass) {
  constexpr uint32_t kResidentWarps = 1536;
  constexpr uint32_t kMaxShares = 32;
  __shared__ typename Step::Scratch scratch;
  const SieveView view = pass.sieve_view();
  Step step(view, scratch);
  const uint32_t segments = pass.batch.status->segments;
  const uint32_t shares = max(min(kResidentWarps / max(segments, 1U), kMaxShares), 1U);
  for (uint32_t i = blockIdx.x; i < segments * shares; i += gridDim.x) {
    step(i / shares, Share{i % shares, shares});
  }
}

class GpuExecutor {
 public:
  GpuExecutor(Pass& pass, const SortSpace& space, cudaStream_t stream,
              const std::function<void(const char*)>& enqueued)
      : pass_(pass), space_(space), stream_(stream), enqueued_(enqueued) {}

  // The first. No step is enqueued after it.
  cudaError_t error() const { return error_; }

  template <auto kStep>
  void ForRecords(const char* name) {
    Enqueue(name, RecordKernel<kStep>, record_blocks(), kThreads);
  }

  template <auto kStep>
  void ForWarpsOfRecords(const char* name) {
    Enqueue(name, WarpKernel<kStep>, record_blocks(), kThreads);
  }

  template <typename Step>
  void ForSegments(const char* name) {
    Enqueue(name, SegmentKernel<Step>, BlocksFor(segment_warps(), kThreads / kLanes), kThreads);
  }

  template <typename Step>
  void ForShares(const char* name) {
    Enqueue(name, ShareKernel<Step>, segment_warps(), kLanes);
  }

  void Sort(const char* name) {
    if (error_ != cudaSuccess) return;
    SortKeyKernel<<<record_blocks(), kThreads, 0, stream_>>>(pass_, space_.keys[0],
                                                             space_.indices[0]);
    error_ = EnqueueSort(pass_.batch, space_, stream_);
    enqueued_(name);
  }

 private:
  uint32_t record_blocks() const { return BlocksFor(pass_.batch.claimed, kThreads); }
  uint32_t segment_warps() const { return std::min(pass_.batch.claimed, kMaxSegmentWarps); }

  void Enqueue(const char* name, void (*kernel)(Pass), uint32_t blocks, uint32_t threads) {
    if (error_ != cudaSuccess) return;
    kernel<<<blocks, threads, 0, stream_>>>(pass_);
    error_ = cudaGetLastError();
    enqueued_(name);
  }

  Pass& pass_;
  const SortSpace& space_;
  cudaStream_t stream_;
  const std::function<void(const char*)>& enqueued_;
  cudaError_t error_ = cudaSuccess;
};

}  // namespace

cudaError_t EnqueuePreparation(Pass& pass, const SortSpace& space, cudaStream_t stream,
                               const std::function<void(const char*)>& enqueued) {
  GpuExecutor executor(pass, space, stream, enqueued);
  PrepareBatch(pass, executor);
  return executor.error();
}

}  // namespace warpsan
