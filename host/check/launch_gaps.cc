#include "host/check/launch_gaps.h"

#include <algorithm>

namespace warpsan {
namespace {

Protocols ProtocolsOf(const CodeFeatures& code, const Launched& launch) {
  const bool named_barriers = code.arrival_barriers != 0 || code.barrier_count_in_register ||
                              std::ranges::any_of(code.barrier_thread_counts, [&](uint32_t count) {
                                return count < launch.block.volume();
                              });
  const bool has_fence = code.block_fence || code.device_fence;
  // A wait with no fence orders nothing, but a report should say that a fence is all it lacks.
  const bool has_flags = code.signals && (code.waits || (code.observes && has_fence));
  return {.track_signals = has_flags || named_barriers,
          .order_warps = (has_flags && has_fence) || named_barriers,
          .order_blocks = has_flags && code.device_fence,
          .named_barriers = named_barriers,
          .arrival_barriers = code.arrival_barriers};
}

}  // namespace

LaunchGaps FindGaps(const CodeFeatures& code, const Launched& launch) {
  using enum UnmodelledSync;
  LaunchGaps result;
  const auto add = [&](bool present, Gap gap, UnmodelledSync reach) {
    if (!present) return;
    result.gaps.insert(gap);
    result.unmodelled = std::max(result.unmodelled, reach);
  };
  add(code.mbarrier, Gap::kMbarriers, kWithinBlocks);
  add(code.cluster || launch.cluster_size > 1, Gap::kClusters, kAcrossBlocks);
  add(code.device_heap, Gap::kDeviceHeap, kAcrossBlocks);
  add(code.unknown_architecture, Gap::kUnknownArchitecture, kAcrossBlocks);
  // These hide their own accesses, but order no others.
  add(code.async_copy || code.bulk_copy, Gap::kAsyncCopies, kNone);
  add(code.async_mma, Gap::kAsyncMma, kNone);
  add(code.surface_write, Gap::kSurfaces, kNone);

  const Protocols protocols = ProtocolsOf(code, launch);
  if (result.unmodelled == kNone) {
    result.protocols = protocols;
  } else if (code.device_fence) {
    // A path between blocks may lead through what is not modelled.
    result.unmodelled = kAcrossBlocks;
  }
  return result;
}

}  // namespace warpsan
