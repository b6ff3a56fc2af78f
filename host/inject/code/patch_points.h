// The classes of instruction that get a callback.

#ifndef WARPSAN_HOST_INJECT_CODE_PATCH_POINTS_H_
#define WARPSAN_HOST_INJECT_CODE_PATCH_POINTS_H_

#include <sanitizer_patching.h>

#include <array>
#include <vector>

namespace warpsan {

struct PatchPoint {
  Sanitizer_InstructionId instruction;
  const char* function;
};

// device/patches.cu defines each function. To measure what the calls alone cost,
// benchmarks/empty_patches.cu has an empty twin of each that a module without beacons gets.
inline constexpr auto kCommonPatchPoints = std::to_array<PatchPoint>({
    {SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "WarpsanGlobalAccess"},
    {SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "WarpsanSharedAccess"},
    {SANITIZER_INSTRUCTION_BARRIER_RELEASE, "WarpsanBarrierPassed"},
    {SANITIZER_INSTRUCTION_SYNCWARP_RELEASE, "WarpsanWarpSyncPassed"},
    {SANITIZER_INSTRUCTION_BLOCK_EXIT, "WarpsanExit"},
    {SANITIZER_INSTRUCTION_CALL, "WarpsanCall"},
    {SANITIZER_INSTRUCTION_RET, "WarpsanReturn"},
    {SANITIZER_INSTRUCTION_REMOTE_SHARED_MEMORY_ACCESS, "WarpsanRemoteAccess"},
    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "WarpsanCopy"},
    {SANITIZER_INSTRUCTION_PIPELINE_COMMIT, "WarpsanCommit"},
    {SANITIZER_INSTRUCTION_PIPELINE_WAIT, "WarpsanWait"},
    {SANITIZER_INSTRUCTION_ASYNC_STORE, "WarpsanAsyncStore"},
    {SANITIZER_INSTRUCTION_ASYNC_REDUCTION, "WarpsanAsyncReduce"},
    {SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED, "WarpsanBulkLoad"},
    {SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_GLOBAL, "WarpsanBulkStore"},
    {SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_GLOBAL, "WarpsanBulkReduce"},
    {SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_SHARED, "WarpsanBulkSend"},
    {SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_SHARED, "WarpsanBulkReduceInPeer"},
    {SANITIZER_INSTRUCTION_WARPGROUP_WAIT_GROUP, "WarpsanMmaWait"},
    {SANITIZER_INSTRUCTION_CLUSTER_BARRIER_ARRIVE, "WarpsanClusterArrive"},
    {SANITIZER_INSTRUCTION_CLUSTER_BARRIER_WAIT, "WarpsanClusterWait"},
    {SANITIZER_INSTRUCTION_DEVICE_SIDE_MALLOC, "WarpsanAllocate"},
    {SANITIZER_INSTRUCTION_DEVICE_ALIGNED_MALLOC, "WarpsanAllocate"},
    {SANITIZER_INSTRUCTION_DEVICE_SIDE_FREE, "WarpsanFree"},
});

// In a module that has beacons, those stand in for some of the API's own callbacks.
inline std::vector<PatchPoint> PatchPointsFor(bool has_beacons) {
  std::vector<PatchPoint> points(kCommonPatchPoints.begin(), kCommonPatchPoints.end());
  if (has_beacons) {
    points.push_back({SANITIZER_INSTRUCTION_CACHE_CONTROL, "WarpsanBeacon"});
    points.push_back({SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "WarpsanMatrixLoad"});
  } else {
    points.push_back({SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "WarpsanMatrixAccess"});
    points.push_back({SANITIZER_INSTRUCTION_CUDA_BARRIER, "WarpsanMbarrier"});
    points.push_back({SANITIZER_INSTRUCTION_MEMCPY_ASYNC_BARRIER, "WarpsanArriveOnCopies"});
    points.push_back({SANITIZER_INSTRUCTION_WARPGROUP_MMA_ASYNC, "WarpsanMma"});
  }
  return points;
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_CODE_PATCH_POINTS_H_
