#include "host/inject/patcher.h"

#include <array>
#include <utility>

extern "C" const unsigned char kWarpsanPatches[];

namespace warpsan {
namespace {

// The functions of device/patches.cu.
constexpr auto kPatches = std::to_array<std::pair<Sanitizer_InstructionId, const char*>>({
    {SANITIZER_INSTRUCTION_GLOBAL_MEMORY_ACCESS, "WarpsanGlobalAccess"},
    {SANITIZER_INSTRUCTION_SHARED_MEMORY_ACCESS, "WarpsanSharedAccess"},
    {SANITIZER_INSTRUCTION_MATRIX_MEMORY_ACCESS, "WarpsanMatrixAccess"},
    {SANITIZER_INSTRUCTION_BARRIER_RELEASE, "WarpsanBarrierPassed"},
    {SANITIZER_INSTRUCTION_SYNCWARP_RELEASE, "WarpsanWarpSyncPassed"},
    {SANITIZER_INSTRUCTION_BLOCK_EXIT, "WarpsanExit"},
    {SANITIZER_INSTRUCTION_CALL, "WarpsanCall"},
    {SANITIZER_INSTRUCTION_RET, "WarpsanReturn"},
    {SANITIZER_INSTRUCTION_REMOTE_SHARED_MEMORY_ACCESS, "WarpsanRemoteAccess"},
    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC, "WarpsanCopy"},
    {SANITIZER_INSTRUCTION_PIPELINE_COMMIT, "WarpsanCommit"},
    {SANITIZER_INSTRUCTION_PIPELINE_WAIT, "WarpsanWait"},
    {SANITIZER_INSTRUCTION_CUDA_BARRIER, "WarpsanMbarrier"},
    {SANITIZER_INSTRUCTION_MEMCPY_ASYNC_BARRIER, "WarpsanArriveOnCopies"},
    {SANITIZER_INSTRUCTION_ASYNC_STORE, "WarpsanAsyncStore"},
    {SANITIZER_INSTRUCTION_ASYNC_REDUCTION, "WarpsanAsyncReduce"},
    {SANITIZER_INSTRUCTION_BULK_COPY_GLOBAL_TO_SHARED, "WarpsanBulkLoad"},
    {SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_GLOBAL, "WarpsanBulkStore"},
    {SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_GLOBAL, "WarpsanBulkReduce"},
    {SANITIZER_INSTRUCTION_BULK_COPY_SHARED_TO_SHARED, "WarpsanBulkSend"},
    {SANITIZER_INSTRUCTION_BULK_REDUCTION_SHARED_TO_SHARED, "WarpsanBulkReduceInPeer"},
    {SANITIZER_INSTRUCTION_WARPGROUP_MMA_ASYNC, "WarpsanMma"},
    {SANITIZER_INSTRUCTION_WARPGROUP_WAIT_GROUP, "WarpsanMmaWait"},
    {SANITIZER_INSTRUCTION_CLUSTER_BARRIER_ARRIVE, "WarpsanClusterArrive"},
    {SANITIZER_INSTRUCTION_CLUSTER_BARRIER_WAIT, "WarpsanClusterWait"},
});

}  // namespace

void Patcher::Patch(CUcontext context, CUmodule module) {
  const std::scoped_lock lock(mutex_);
  if (!prepared_.contains(context)) {
    WARPSAN_CALL(api_, sanitizerAddPatches, kWarpsanPatches, context);
    prepared_.insert(context);
  }
  for (const auto& [instruction, function] : kPatches) {
    WARPSAN_CALL(api_, sanitizerPatchInstructions, instruction, module, function);
  }
  WARPSAN_CALL(api_, sanitizerPatchModule, module);
}

void Patcher::Unpatch(CUmodule module) {
  const std::scoped_lock lock(mutex_);
  WARPSAN_CALL(api_, sanitizerUnpatchModule, module);
}

void Patcher::ContextDestroyed(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  prepared_.erase(context);
}

}  // namespace warpsan
