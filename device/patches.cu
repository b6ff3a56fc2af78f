// The callbacks that the Sanitizer API patches into the application's kernels. They record and
// decide nothing. A launch that is not being checked has null callback data.

#include <sanitizer_patching.h>

#include <cstdint>

#include "device/record_writer.cuh"
#include "shadow/fingerprint.h"
#include "shadow/record.h"

namespace warpsan {
namespace {

// In a cluster, the bits above these hold the block's rank.
constexpr uint32_t kSharedOffsetMask = (1U << 24) - 1;

__device__ __forceinline__ SanitizerPatchResult RecordEvent(void* data, Operation operation,
                                                            uint64_t pc, uint64_t argument = 0) {
  if (data != nullptr) RecordWriter(data, __activemask()).WriteEvent(operation, pc, argument);
  return SANITIZER_PATCH_SUCCESS;
}

__device__ __forceinline__ SanitizerPatchResult RecordAccess(void* data, bool shared, uint64_t pc,
                                                             uint64_t address, uint32_t size,
                                                             uint32_t flags, const void* value) {
  const bool reads = (flags & SANITIZER_MEMORY_DEVICE_FLAG_READ) != 0;
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  if (data == nullptr || (flags & SANITIZER_MEMORY_DEVICE_FLAG_PREFETCH) != 0 ||
      (!reads && !writes)) {
    return SANITIZER_PATCH_SUCCESS;
  }
  const RecordWriter writer(data, __activemask());
  // A store comes with its value.
  const Operation operation = !writes                     ? Operation::kLoad
                              : reads || value == nullptr ? Operation::kAtomic
                                                          : Operation::kStore;
  // A widened load's size leaves out its unused last bytes, so it may be any number. Blackwell's
  // 32-byte accesses take two records.
  const uint32_t part = min(1U << (32 - __clz(static_cast<int>(size) - 1)), kMaxAccessBytes);
#pragma unroll 1
  for (uint32_t offset = 0; offset < size; offset += part) {
    const Fingerprint fingerprint =
        operation == Operation::kStore
            ? FingerprintOf(static_cast<const char*>(value) + offset, part)
            : 0;
    writer.WriteAccess(operation, shared, pc, address + offset, part, fingerprint);
#if __CUDA_ARCH__ < 1000
    break;
#endif
  }
  return SANITIZER_PATCH_SUCCESS;
}

// The API does not give what stmatrix stores, so each instruction has a value of its own.
__device__ __forceinline__ Fingerprint FingerprintOfUnknownValue(uint64_t pc) {
  constexpr uint32_t kFarFromCommonValues = 0xA5C3;
  return kFarFromCommonValues + CompactPc(pc);
}

}  // namespace

// For a generic access, release 13.0 of the API goes on from this patch to the shared one if a
// predicate is set, though a patch may change any predicate and argument register. A 64-bit result
// fills the registers of the first argument, so that stray call gets null data.
extern "C" __device__ __noinline__ uint64_t WarpsanGlobalAccess(void* data, uint64_t pc,
                                                                void* address, uint32_t size,
                                                                uint32_t flags, const void* value) {
  static_assert(SANITIZER_PATCH_SUCCESS == 0);
  return RecordAccess(data, false, pc, reinterpret_cast<uint64_t>(address), size, flags, value);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanSharedAccess(
    void* data, uint64_t pc, void* address, uint32_t size, uint32_t flags, const void* value) {
  const uint64_t offset = reinterpret_cast<uint64_t>(address) & kSharedOffsetMask;
  return RecordAccess(data, true, pc, offset, size, flags, value);
}

// ldmatrix and stmatrix: each of the first eight lanes for each matrix names a 16-byte row.
extern "C" __device__ __noinline__ SanitizerPatchResult
WarpsanMatrixAccess(void* data, uint64_t pc, uint32_t address, uint32_t /*size*/, uint32_t flags,
                    uint32_t count, const void* /*values*/) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const LaneMask active = __activemask();
  const LaneMask rows = active & (count >= 4 ? kAllLanes : LanesBelow(static_cast<int>(8 * count)));
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  if (HasLane(rows, ThisLane())) {
    RecordWriter(data, rows)
        .WriteAccess(writes ? Operation::kStore : Operation::kLoad, true, pc,
                     address & kSharedOffsetMask, kMaxAccessBytes,
                     writes ? FingerprintOfUnknownValue(pc) : 0);
  }
  __syncwarp(active);
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanBarrierPassed(
    void* data, uint64_t pc, uint32_t index, uint32_t threads, uint32_t /*flags*/) {
  const bool whole_block = threads >= blockDim.x * blockDim.y * blockDim.z;
  return RecordEvent(data, Operation::kBarrier, pc,
                     BarrierArgument(index, whole_block ? 0 : threads));
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanWarpSyncPassed(void* data,
                                                                              uint64_t pc,
                                                                              uint32_t mask) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  // Tiles of one warp may pass one instruction together, each with its own mask.
  const LaneMask active = __activemask();
  RecordWriter(data, __match_any_sync(active, mask)).WriteEvent(Operation::kWarpSync, pc, mask);
  __syncwarp(active);
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanExit(void* data, uint64_t pc) {
  return RecordEvent(data, Operation::kExit, pc);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanCall(void* data, uint64_t pc,
                                                                    uint64_t target,
                                                                    uint32_t /*flags*/) {
  return RecordEvent(data, Operation::kCall, pc, CompactPc(target));
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanReturn(void* data, uint64_t pc) {
  return RecordEvent(data, Operation::kReturn, pc);
}

}  // namespace warpsan
