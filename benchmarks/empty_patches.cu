// Callbacks that return at once: the least that any tool on the Sanitizer API can cost. Each has
// the name and the signature of its twin in device/patches.cu, which also explains the 64-bit
// results.
//
// None may use its first argument, as empty_callbacks.cc gives launches no callback data.

#include <sanitizer_patching.h>

#include <cstdint>

#define EMPTY_PATCH(Result, Name, ...) \
  extern "C" __device__ __noinline__ Result Name(__VA_ARGS__) { return SANITIZER_PATCH_SUCCESS; }

static_assert(SANITIZER_PATCH_SUCCESS == 0);

EMPTY_PATCH(uint64_t, WarpsanGlobalAccess, void*, uint64_t, void*, uint32_t, uint32_t, const void*)
EMPTY_PATCH(uint64_t, WarpsanSharedAccess, void*, uint64_t, void*, uint32_t, uint32_t, const void*)
EMPTY_PATCH(uint64_t, WarpsanRemoteAccess, void*, uint64_t, void*, uint32_t, uint32_t, const void*)
EMPTY_PATCH(SanitizerPatchResult, WarpsanMatrixAccess, void*, uint64_t, uint32_t, uint32_t,
            uint32_t, uint32_t, const void*)
EMPTY_PATCH(SanitizerPatchResult, WarpsanBarrierPassed, void*, uint64_t, uint32_t, uint32_t,
            uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanWarpSyncPassed, void*, uint64_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanFree, void*, uint64_t, void*)
EMPTY_PATCH(SanitizerPatchResult, WarpsanAllocate, void*, uint64_t, void*, uint64_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanExit, void*, uint64_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanCall, void*, uint64_t, uint64_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanReturn, void*, uint64_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanCopy, void*, uint64_t, void*, uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanCommit, void*, uint64_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanWait, void*, uint64_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanMbarrier, void*, uint64_t, void*, uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanArriveOnCopies, void*, uint64_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanAsyncStore, void*, uint64_t, uint32_t, uint32_t, void*,
            uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanAsyncReduce, void*, uint64_t, uint32_t, uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanBulkLoad, void*, uint64_t, uint64_t, uint32_t, uint32_t,
            uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanBulkStore, void*, uint64_t, uint64_t, uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanBulkReduce, void*, uint64_t, uint64_t, uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanBulkSend, void*, uint64_t, uint32_t, uint32_t, uint32_t,
            uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanBulkReduceInPeer, void*, uint64_t, uint32_t, uint32_t,
            uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanMma, void*, uint64_t, uint32_t, uint32_t, uint32_t,
            uint32_t, uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanMmaWait, void*, uint64_t, uint32_t, uint32_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanClusterArrive, void*, uint64_t)
EMPTY_PATCH(SanitizerPatchResult, WarpsanClusterWait, void*, uint64_t)
