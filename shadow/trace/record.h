// What a patch writes for one instruction of one warp. Tuning may change this layout: recordings
// do not depend on it.

#ifndef WARPSAN_SHADOW_TRACE_RECORD_H_
#define WARPSAN_SHADOW_TRACE_RECORD_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/trace/async_operands.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/unrecorded_step.h"

namespace warpsan {

enum class Operation : uint8_t {
  kLoad,
  kStore,
  kAtomic,
  kBarrier,   // The lanes have passed a barrier; `address` is its BarrierArgument.
  kWarpSync,  // The lanes have passed a __syncwarp; `address` is its mask.
  kExit,
  kCall,  // `address` is the target, as CompactPc gives it.
  kReturn,

  // These have an address for each lane, as the first three do.
  kCopyLoad,  // A cp.async has a record for each of its ends.
  kCopyStore,
  kAsyncStore,  // st.async. `data` is its mbarrier's offset in the same block, in units of that.
  kAsyncReduce,
  // These four have an MbarrierUse in the place of each address.
  kMbarrierSet,  // Init or invalidate.
  kMbarrierArrive,
  kMbarrierArriveOnCopies,  // cp.async.mbarrier.arrive.
  kMbarrierWait,            // One that succeeded.

  // These have a Transfer as their payload.
  kBulkCopy,
  kBulkReduce,
  kMma,

  // These have TensorMapWords and then TensorOperands.
  kTensorLoad,
  kTensorStore,
  kTensorReduce,

  kCommit,   // Of a group of cp.async.
  kWait,     // For groups of cp.async or of bulk copies; `address` is how many may be left.
  kMmaWait,  // The same for groups of wgmma.
  kClusterArrive,
  kClusterWait,
  kWarpgroupArrive,  // At the barrier of four warps, which only code that is not from PTX has.
  kWarpgroupWait,
  kUnknown,  // A later release of the Sanitizer API has reported something new.

  kNote,      // From a beacon. `address` is a Note.
  kAllocate,  // One lane's malloc has returned a packed HeapBlock as `address`; or with 0, a free.
};

enum class Note : uint8_t {
  kReached,       // The lanes are about to execute the instruction.
  kRepeatsValue,  // The signal that they are about to make stores what is there already.
  kUnknownImage,  // They use a texture or a surface, and where is not known.
};

// What malloc has given out, in units of 16 bytes. A larger block takes several records.
struct HeapBlock {
  static constexpr uint32_t kUnitBytes = 16;
  static constexpr uint64_t kMaxUnits = (1 << 20) - 1;

  uint64_t first : 44;
  uint64_t units : 20;
};

WARPSAN_HD constexpr bool IsAccess(Operation operation) { return operation <= Operation::kAtomic; }
WARPSAN_HD constexpr bool IsLoad(Operation operation) {
  return operation == Operation::kLoad || operation == Operation::kCopyLoad;
}
WARPSAN_HD constexpr bool HasAddresses(Operation operation) {
  return IsAccess(operation) ||
         (operation >= Operation::kCopyLoad && operation <= Operation::kMbarrierWait);
}
WARPSAN_HD constexpr bool HasValues(Operation operation) {
  return operation == Operation::kStore || operation == Operation::kCopyStore;
}
WARPSAN_HD constexpr bool HasMbarrier(Operation operation) {
  return operation == Operation::kAsyncStore || operation == Operation::kAsyncReduce;
}
WARPSAN_HD constexpr bool HasTransfer(Operation operation) {
  return operation >= Operation::kBulkCopy && operation <= Operation::kMma;
}
WARPSAN_HD constexpr bool HasTensorMap(Operation operation) {
  return operation >= Operation::kTensorLoad && operation <= Operation::kTensorReduce;
}
WARPSAN_HD constexpr bool TouchesMemory(Operation operation) {
  return HasAddresses(operation) || HasTransfer(operation) || HasTensorMap(operation);
}

// `threads` is the barrier's count, or 0 if that takes in the whole block.
WARPSAN_HD constexpr uint32_t BarrierArgument(uint32_t index, uint32_t threads) {
  return threads << 4 | index % kNamedBarriers;
}

// Where a record keeps its lanes' addresses.
enum class AddressForm : uint8_t {
  kAffine,        // address + lane * stride * size
  kShortOffsets,  // address + an int16_t for each lane, in the payload
  kOffsets,       // address + an int32_t
  kAbsolute,      // a uint64_t
};

// Stands for a stored value; see value_hash.h.
using ValueHash = uint16_t;
struct alignas(16) ValueHashes {
  ValueHash of_lane[kLanes];
};

inline constexpr int kMaxWarps = 32;         // Of a block.
inline constexpr uint32_t kLineBytes = 128;  // A line is the memory of one cache line.
inline constexpr uint32_t kMaxAccessBytes = 16;
inline constexpr uint32_t kGranuleLog = 4;
inline constexpr uint32_t kGranuleBytes = 1U << kGranuleLog;
static_assert(kGranuleBytes == kMaxAccessBytes);
inline constexpr uint32_t kGranulesPerLine = kLineBytes / kGranuleBytes;
inline constexpr uint32_t kMaxSharedBytes = 512 << 10;  // Of a block.
inline constexpr uint32_t kLaunchTagBits = 24;
inline constexpr uint32_t kPayloadPositionBits = 22;
inline constexpr uint32_t kPayloadUnitBytes = sizeof(ValueHashes);
inline constexpr uint32_t kMaxPayloadUnits = 5;
static_assert(sizeof(Transfer) <= kPayloadUnitBytes && sizeof(TensorOperands) <= kPayloadUnitBytes);
static_assert(sizeof(TensorMapWords) == kPayloadUnitBytes);

// Tags are counted up, and wrap round.
WARPSAN_HD constexpr uint32_t LaunchTag(uint64_t count) {
  return count & ((1U << kLaunchTagBits) - 1);
}

// Instructions of one kernel lie well within 64 GiB of each other.
WARPSAN_HD constexpr uint32_t CompactPc(uint64_t pc) {
  return static_cast<uint32_t>(pc / kInstructionBytes);
}

// One bit for each byte of an access of `size` bytes.
WARPSAN_HD constexpr uint16_t AllBytes(uint32_t size) {
  return static_cast<uint16_t>((1U << size) - 1);
}

// The payload is the lanes' addresses, if they are listed, then their value hashes, if those are.
// A Transfer or TensorOperands take the place of the value hashes, and a map that of short offsets.
//
//   bytes  0-7  address         16-19  block
//          8-11 pc              20-23  launch:24 warp:5 size_log:3
//         12-15 lanes           24-27  stride:16 data:16
//                               28-31  payload:22 operation:5 form:2 shared:1 listed_values:1 lap:1
struct alignas(16) Record {
  WARPSAN_HD uint32_t size() const { return 1U << size_log; }

  WARPSAN_HD uint32_t barrier_index() const { return address % kNamedBarriers; }
  WARPSAN_HD bool counts_whole_block() const { return address < kNamedBarriers; }
  WARPSAN_HD bool IsPassOf(uint32_t barrier) const {
    return static_cast<Operation>(operation) == Operation::kBarrier && barrier_index() == barrier;
  }

  WARPSAN_HD bool is_affine() const { return form == static_cast<uint32_t>(AddressForm::kAffine); }
  WARPSAN_HD bool may_repeat_address() const { return !is_affine() || stride == 0; }

  // Gives it the payload of an operation that has a Transfer or a tensor map.
  WARPSAN_HD void MakeRoomForOperands() {
    listed_values = 1;
    if (HasTensorMap(static_cast<Operation>(operation)))
      form = static_cast<uint32_t>(AddressForm::kShortOffsets);
  }

  WARPSAN_HD uint32_t address_units() const { return 1U << form >> 1; }
  WARPSAN_HD uint32_t payload_units() const { return address_units() + listed_values; }

  uint64_t address;
  uint32_t pc;
  LaneMask lanes;

  uint32_t block;  // Linear, with x varying fastest.
  uint32_t launch : kLaunchTagBits;
  uint32_t warp : 5;
  uint32_t size_log : 3;
  int16_t stride;
  uint16_t data;                            // A store's value hash, unless those are listed.
  uint32_t payload : kPayloadPositionBits;  // In units.
  uint32_t operation : 5;
  uint32_t form : 2;
  uint32_t shared : 1;
  uint32_t listed_values : 1;
  uint32_t lap : 1;  // Commits the record, so it is written last.
};
static_assert(sizeof(Record) == 32);

// Of an access that is no widened load: all, or the first if it is a cp.async's partial source.
WARPSAN_HD uint16_t BytesSureToBeUsed(const Record& record, const Instruction& instruction) {
  const bool is_source = static_cast<Operation>(record.operation) == Operation::kCopyLoad;
  return is_source && instruction.used_bytes != 0 ? uint16_t{1} : AllBytes(record.size());
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_RECORD_H_
