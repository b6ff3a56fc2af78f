// The callbacks that the Sanitizer API patches into the application's kernels. They record and
// decide nothing. A launch that is not being checked has null callback data.

#include <sanitizer_patching.h>

#include <cstdint>

#include "device/beacon_reader.cuh"
#include "device/record_writer.cuh"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/record.h"
#include "shadow/trace/value_hash.h"

namespace warpsan {
namespace {

constexpr uint32_t kBulkUnitBytes = 16;

// Release 13.1 of the API adds two kinds for cp.async.mbarrier.arrive.
constexpr uint32_t kLastKindOfMbarrierUse = SANITIZER_CUDA_BARRIER_INVALIDATE + 2;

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
    const ValueHash value_hash = operation == Operation::kStore
                                     ? HashValue(static_cast<const char*>(value) + offset, part)
                                     : 0;
    writer.WriteAccess(operation, shared, pc, address + offset, part, value_hash);
#if __CUDA_ARCH__ < 1000
    break;
#endif
  }
  return SANITIZER_PATCH_SUCCESS;
}

// The API does not give what stmatrix stores, so each instruction has a value of its own.
__device__ __forceinline__ ValueHash HashOfUnknownValue(uint64_t pc) {
  constexpr uint32_t kFarFromCommonValues = 0xA5C3;
  return kFarFromCommonValues + CompactPc(pc);
}

// ldmatrix and stmatrix: each of the first eight lanes for each matrix names a 16-byte row.
__device__ __forceinline__ SanitizerPatchResult RecordMatrices(void* data, uint64_t pc,
                                                               uint32_t address, uint32_t count,
                                                               bool writes) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const LaneMask active = __activemask();
  const LaneMask rows = active & (count >= 4 ? kAllLanes : LanesBelow(static_cast<int>(8 * count)));
  if (HasLane(rows, ThisLane())) {
    RecordWriter(data, rows)
        .WriteAccess(writes ? Operation::kStore : Operation::kLoad, true, pc,
                     OffsetOfAddress(address), kMaxAccessBytes,
                     writes ? HashOfUnknownValue(pc) : 0);
  }
  __syncwarp(active);
  return SANITIZER_PATCH_SUCCESS;
}

// `address` is as a record has it.
__device__ __forceinline__ SanitizerPatchResult RecordMbarrier(void* data, Operation operation,
                                                               uint64_t pc, uint64_t address) {
  if (data != nullptr) RecordWriter(data, __activemask()).WriteMbarrier(operation, pc, address);
  return SANITIZER_PATCH_SUCCESS;
}

__device__ __forceinline__ SanitizerPatchResult RecordAsyncStore(void* data, Operation operation,
                                                                 uint64_t pc, uint32_t address,
                                                                 uint32_t mbarrier, uint32_t size) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const LaneMask active = __activemask();
  const uint32_t place = OffsetOfAddress(mbarrier) / kMbarrierBytes;
  RecordWriter(data, __match_any_sync(active, place))
      .WriteAccess(operation, true, pc, RecordedRemoteAddress(address), size, place);
  __syncwarp(active);
  return SANITIZER_PATCH_SUCCESS;
}

__device__ __forceinline__ SanitizerPatchResult RecordTransfer(void* data, Operation operation,
                                                               uint64_t pc,
                                                               const Transfer& transfer) {
  if (data != nullptr) RecordWriter(data, __activemask()).WriteTransfer(operation, pc, transfer);
  return SANITIZER_PATCH_SUCCESS;
}

__device__ __forceinline__ Transfer ToGlobal(uint64_t destination, uint32_t source,
                                             uint32_t units) {
  const uint32_t bytes = units * kBulkUnitBytes;
  return {.ends = {{OffsetOfAddress(source), bytes, true}, {destination, bytes, false}}};
}

__device__ __forceinline__ Transfer ToPeer(uint32_t source, uint32_t destination, uint32_t mbarrier,
                                           uint32_t units) {
  const uint32_t bytes = units * kBulkUnitBytes;
  return {.ends = {{OffsetOfAddress(source), bytes, true},
                   {RecordedRemoteAddress(destination), bytes, true}},
          .mbarrier = OffsetOfAddress(mbarrier)};
}

}  // namespace

// For a generic access, release 13.0 of the API goes on from this patch to a shared one if a
// predicate is set, though a patch may change any predicate and argument register. A 64-bit result
// fills the registers of the first argument, so that stray call gets null data.
extern "C" __device__ __noinline__ uint64_t WarpsanGlobalAccess(void* data, uint64_t pc,
                                                                void* address, uint32_t size,
                                                                uint32_t flags, const void* value) {
  static_assert(SANITIZER_PATCH_SUCCESS == 0);
  return RecordAccess(data, false, pc, reinterpret_cast<uint64_t>(address), size, flags, value);
}

extern "C" __device__ __noinline__ uint64_t WarpsanSharedAccess(void* data, uint64_t pc,
                                                                void* address, uint32_t size,
                                                                uint32_t flags, const void* value) {
  const uint32_t offset = OffsetOfAddress(reinterpret_cast<uint64_t>(address));
  return RecordAccess(data, true, pc, offset, size, flags, value);
}

extern "C" __device__ __noinline__ uint64_t WarpsanRemoteAccess(void* data, uint64_t pc,
                                                                void* address, uint32_t size,
                                                                uint32_t flags, const void* value) {
  const auto remote = static_cast<uint32_t>(reinterpret_cast<uint64_t>(address));
  return RecordAccess(data, true, pc, RecordedRemoteAddress(remote), size, flags, value);
}

extern "C" __device__ __noinline__ SanitizerPatchResult
WarpsanMatrixAccess(void* data, uint64_t pc, uint32_t address, uint32_t /*size*/, uint32_t flags,
                    uint32_t count, const void* /*values*/) {
  return RecordMatrices(data, pc, address, count,
                        (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0);
}

// Its place where beacons tell of stmatrix.
extern "C" __device__ __noinline__ SanitizerPatchResult
WarpsanMatrixLoad(void* data, uint64_t pc, uint32_t address, uint32_t /*size*/, uint32_t flags,
                  uint32_t count, const void* /*values*/) {
  const bool writes = (flags & SANITIZER_MEMORY_DEVICE_FLAG_WRITE) != 0;
  return RecordMatrices(writes ? nullptr : data, pc, address, count, false);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanAllocate(void* data, uint64_t pc,
                                                                        void* memory,
                                                                        uint64_t bytes) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const LaneMask active = __activemask();
  uint64_t first = reinterpret_cast<uint64_t>(memory) / HeapBlock::kUnitBytes;
  uint64_t units =
      memory != nullptr ? (bytes + HeapBlock::kUnitBytes - 1) / HeapBlock::kUnitBytes : 0;
  for (LaneMask rest; (rest = __ballot_sync(active, units != 0)) != 0;) {
    if (ThisLane() != FirstLane(rest)) continue;
    const uint64_t some = units < HeapBlock::kMaxUnits ? units : HeapBlock::kMaxUnits;
    RecordWriter(data, LaneBit(ThisLane()))
        .WriteEvent(Operation::kAllocate, pc, BitCast<uint64_t>(HeapBlock{first, some}));
    first += some;
    units -= some;
  }
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanFree(void* data, uint64_t pc,
                                                                    void* /*memory*/) {
  return RecordEvent(data, Operation::kAllocate, pc);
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

// A lane that only fills with zeros has no source.
extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanCopy(void* data, uint64_t pc,
                                                                    void* source,
                                                                    uint32_t destination,
                                                                    uint32_t size) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const LaneMask active = __activemask();
  const auto from = reinterpret_cast<uint64_t>(source);
  const LaneMask readers = __ballot_sync(active, from != 0);
  if (from != 0)
    RecordWriter(data, readers).WriteAccess(Operation::kCopyLoad, false, pc, from, size, 0);
  __syncwarp(active);
  // Two copies from one source store the same value.
  const uint64_t distance = from != 0 ? from - OffsetOfAddress(destination) : 0;
  const uint32_t words[] = {static_cast<uint32_t>(distance), static_cast<uint32_t>(distance >> 32)};
  RecordWriter(data, active)
      .WriteAccess(Operation::kCopyStore, true, pc, OffsetOfAddress(destination), size,
                   HashValue(words, sizeof(words)));
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanCommit(void* data, uint64_t pc) {
  return RecordEvent(data, Operation::kCommit, pc);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanWait(void* data, uint64_t pc,
                                                                    uint32_t groups) {
  return RecordEvent(data, Operation::kWait, pc, groups);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanMbarrier(void* data, uint64_t pc,
                                                                        void* mbarrier,
                                                                        uint32_t kind,
                                                                        uint32_t /*count*/) {
  const auto address = static_cast<uint32_t>(reinterpret_cast<uint64_t>(mbarrier));
  const bool arrives = kind >= SANITIZER_CUDA_BARRIER_ARRIVE &&
                       kind <= SANITIZER_CUDA_BARRIER_ARRIVE_DROP_NOCOMPLETE;
  const bool sets =
      kind == SANITIZER_CUDA_BARRIER_INIT || kind == SANITIZER_CUDA_BARRIER_INVALIDATE;
  const bool is_known = kind != SANITIZER_CUDA_BARRIER_INVALID && kind <= kLastKindOfMbarrierUse;
  const Operation operation = !is_known ? Operation::kUnknown
                              : arrives ? Operation::kMbarrierArrive
                              : sets    ? Operation::kMbarrierSet
                              : kind == SANITIZER_CUDA_BARRIER_WAIT
                                  ? Operation::kMbarrierWait
                                  : Operation::kMbarrierArriveOnCopies;
  const uint32_t place = arrives ? RecordedRemoteAddress(address) : OffsetOfAddress(address);
  return RecordMbarrier(data, operation, pc, is_known ? place : 0);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanArriveOnCopies(void* data,
                                                                              uint64_t pc,
                                                                              uint32_t mbarrier) {
  return RecordMbarrier(data, Operation::kMbarrierArriveOnCopies, pc, OffsetOfAddress(mbarrier));
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanAsyncStore(
    void* data, uint64_t pc, uint32_t address, uint32_t mbarrier, void* /*value*/, uint32_t size) {
  return RecordAsyncStore(data, Operation::kAsyncStore, pc, address, mbarrier, size);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanAsyncReduce(void* data, uint64_t pc,
                                                                           uint32_t address,
                                                                           uint32_t mbarrier,
                                                                           uint32_t size) {
  return RecordAsyncStore(data, Operation::kAsyncReduce, pc, address, mbarrier, size);
}

extern "C" __device__ __noinline__ SanitizerPatchResult
WarpsanBulkLoad(void* data, uint64_t pc, uint64_t source, uint32_t destination, uint32_t mbarrier,
                uint32_t ranks_and_units, uint32_t is_multicast) {
  const bool goes_nowhere = is_multicast != 0 && ranks_and_units >> 16 == 0;
  const uint32_t bytes = goes_nowhere ? 0 : (ranks_and_units & 0xFFFF) * kBulkUnitBytes;
  return RecordTransfer(
      data, Operation::kBulkCopy, pc,
      {.ends = {{source, bytes, false}, {RecordedRemoteAddress(destination), bytes, true}},
       .mbarrier = OffsetOfAddress(mbarrier),
       .multicast = static_cast<uint16_t>(is_multicast != 0 ? ranks_and_units >> 16 : 0)});
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanBulkStore(void* data, uint64_t pc,
                                                                         uint64_t destination,
                                                                         uint32_t source,
                                                                         uint32_t units) {
  return RecordTransfer(data, Operation::kBulkCopy, pc, ToGlobal(destination, source, units));
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanBulkReduce(void* data, uint64_t pc,
                                                                          uint64_t destination,
                                                                          uint32_t source,
                                                                          uint32_t units) {
  return RecordTransfer(data, Operation::kBulkReduce, pc, ToGlobal(destination, source, units));
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanBulkSend(void* data, uint64_t pc,
                                                                        uint32_t source,
                                                                        uint32_t destination,
                                                                        uint32_t mbarrier,
                                                                        uint32_t units) {
  return RecordTransfer(data, Operation::kBulkCopy, pc,
                        ToPeer(source, destination, mbarrier, units));
}

extern "C" __device__ __noinline__ SanitizerPatchResult
WarpsanBulkReduceInPeer(void* data, uint64_t pc, uint32_t source, uint32_t destination,
                        uint32_t mbarrier, uint32_t units) {
  return RecordTransfer(data, Operation::kBulkReduce, pc,
                        ToPeer(source, destination, mbarrier, units));
}

// With an empty mask it reads nothing, but may still end a group.
extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanMma(void* data, uint64_t pc,
                                                                   uint32_t a, uint32_t a_bytes,
                                                                   uint32_t b, uint32_t b_bytes,
                                                                   uint32_t flags, uint32_t mask) {
  return RecordTransfer(
      data, Operation::kMma, pc,
      {.ends = {{OffsetOfAddress(a), mask != 0 ? a_bytes : 0, true},
                {OffsetOfAddress(b), mask != 0 ? b_bytes : 0, true}},
       .form = (flags & SANITIZER_WARPGROUP_MMA_ASYNC_FLAG_COMMIT_GROUP) != 0 ? kMmaCommits
                                                                              : MmaForm{}});
}

// The program's own prefetches come here too.
extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanBeacon(void* data, uint64_t pc,
                                                                      uint64_t address) {
  if (data == nullptr) return SANITIZER_PATCH_SUCCESS;
  const LaneMask active = __activemask();
  const BeaconReader beacon(address);
  const LaneMask lanes = __ballot_sync(active, beacon.has_subject());
  if (beacon.has_subject()) beacon.Record(RecordWriter(data, lanes), pc);
  __syncwarp(active);
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanMmaWait(void* data, uint64_t pc,
                                                                       uint32_t groups,
                                                                       uint32_t /*mask*/) {
  return RecordEvent(data, Operation::kMmaWait, pc, groups);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanClusterArrive(void* data,
                                                                             uint64_t pc) {
  return RecordEvent(data, Operation::kClusterArrive, pc);
}

extern "C" __device__ __noinline__ SanitizerPatchResult WarpsanClusterWait(void* data,
                                                                           uint64_t pc) {
  return RecordEvent(data, Operation::kClusterWait, pc);
}

}  // namespace warpsan
