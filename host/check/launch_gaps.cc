#include "host/check/launch_gaps.h"

#include <algorithm>

#include "host/check/launch_protocols.h"

namespace warpsan {

std::optional<Gap> FindRefusal(const CodeFeatures& code) {
  if (code.device_launch) return Gap::kDeviceLaunch;
  return std::nullopt;
}

LaunchGaps FindGaps(const CodeFeatures& code, const Launched& launch, bool records_allocations) {
  using enum UnmodelledSync;
  LaunchGaps result;
  const auto add = [&](bool present, Gap gap, UnmodelledSync reach) {
    if (!present) return;
    result.gaps.insert(gap);
    result.unmodelled = std::max(result.unmodelled, reach);
  };
  const UnmodelledSync cluster = launch.cluster.volume() > 1 ? kAcrossBlocks : kWithinBlocks;
  add(code.hidden_mbarriers, Gap::kMbarriers, cluster);
  add(code.tensor_memory, Gap::kTensorMemory, cluster);
  add(code.device_heap && !records_allocations, Gap::kDeviceHeap, kAcrossBlocks);
  add(code.unknown_architecture, Gap::kUnknownArchitecture, kAcrossBlocks);
  add(code.unknown_instructions, Gap::kUnknownInstructions, kAcrossBlocks);
  add(launch.mixes_clusters, Gap::kMixedClusters, kAcrossBlocks);
  add(code.lacks_beacons && code.mbarrier && !code.hidden_mbarriers, Gap::kMbarrierPhases, kNone);
  // These hide their own accesses, but order no others.
  add(code.lacks_beacons && code.tensor_copy, Gap::kTensorCopies, kNone);
  add(code.lacks_beacons && code.async_mma, Gap::kMmaLayout, kNone);
  add(code.bulk_fill, Gap::kBulkFill, kNone);
  add(code.launch_control, Gap::kLaunchControl, kNone);
  add(code.unseen_surfaces, Gap::kSurfaces, kNone);
  add(code.unseen_textures, Gap::kTextures, kNone);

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
