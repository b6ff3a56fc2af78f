#include "host/check/launch_gaps.h"

#include <algorithm>

namespace warpsan {

LaunchGaps FindGaps(const CodeFeatures& code, const Launched& launch) {
  using enum UnmodelledSync;
  LaunchGaps result;
  const auto add = [&](bool present, Gap gap, UnmodelledSync reach) {
    if (!present) return;
    result.gaps.insert(gap);
    result.unmodelled = std::max(result.unmodelled, reach);
  };
  const bool partial_barrier = std::ranges::any_of(code.barrier_thread_counts, [&](uint32_t count) {
    return count != 0 && count < launch.block.volume();
  });
  add(partial_barrier || code.barrier_arrive || code.barrier_count_in_register, Gap::kNamedBarriers,
      kWithinBlocks);
  add(code.block_fence, Gap::kFences, kWithinBlocks);
  add(code.device_fence, Gap::kFences, kAcrossBlocks);
  add(code.mbarrier, Gap::kMbarriers, kWithinBlocks);
  add(code.polls_shared_memory, Gap::kSharedFlags, kWithinBlocks);
  add(code.cluster || launch.cluster_size > 1, Gap::kClusters, kAcrossBlocks);
  add(code.device_heap, Gap::kDeviceHeap, kAcrossBlocks);
  add(code.unknown_architecture, Gap::kUnknownArchitecture, kAcrossBlocks);
  // These hide their own accesses, but order no others.
  add(code.async_copy || code.bulk_copy, Gap::kAsyncCopies, kNone);
  add(code.async_mma, Gap::kAsyncMma, kNone);
  add(code.surface_write, Gap::kSurfaces, kNone);
  return result;
}

}  // namespace warpsan
