// What the rule knows of an access, besides its bytes and its thread.

#ifndef WARPSAN_SHADOW_RULE_ACCESS_TYPE_H_
#define WARPSAN_SHADOW_RULE_ACCESS_TYPE_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/record.h"

namespace warpsan {

// How far apart the two threads are.
enum class Relation : uint8_t { kSameInstruction, kSameWarp, kSameBlock, kOtherBlock };

// What makes an access.
enum class Via : uint8_t {
  kThread,
  kMbarrier,  // An operation on an mbarrier uses its eight bytes.
  kLifetime,  // No access, but a block's start as a load, or its exit as a store.
  // From here on they are asynchronous.
  kCopy,        // cp.async, complete with its group or an mbarrier's arrival.
  kAsyncStore,  // st.async and red.async, attached to an mbarrier.
  // From here on they use the async proxy, and one operation is spread over the analysis's lanes.
  kBulkAttached,
  kBulkGroup,
  kMma,
};

// What the rule needs to know of an instruction.
struct AccessType {
  WARPSAN_HD Operation operation() const { return static_cast<Operation>(operation_bits); }
  WARPSAN_HD uint32_t size() const { return 1U << size_log; }
  WARPSAN_HD Via via() const { return static_cast<Via>(via_bits); }
  WARPSAN_HD bool is_async() const { return via() >= Via::kCopy; }
  WARPSAN_HD bool has_origin() const { return via() >= Via::kAsyncStore; }
  WARPSAN_HD bool is_attached() const { return has_origin() && via() <= Via::kBulkAttached; }
  WARPSAN_HD bool is_spread() const { return via() >= Via::kBulkAttached; }
  WARPSAN_HD bool has_value() const { return is_store() && !has_origin(); }
  WARPSAN_HD bool is_load() const { return operation() == Operation::kLoad; }
  WARPSAN_HD bool is_store() const { return operation() == Operation::kStore; }
  WARPSAN_HD bool is_plain() const { return traits.strength == Strength::kWeak; }
  WARPSAN_HD bool is_volatile() const { return traits.strength == Strength::kVolatile; }
  WARPSAN_HD bool is_atomic() const { return !is_plain() && !is_volatile(); }
  WARPSAN_HD bool is_block_scoped() const { return traits.strength == Strength::kBlock; }

  WARPSAN_HD bool operator==(const AccessType& other) const {
    return operation_bits == other.operation_bits && size_log == other.size_log &&
           via_bits == other.via_bits && traits.strength == other.traits.strength &&
           traits.in_cas_loop == other.traits.in_cas_loop && traits.polled == other.traits.polled &&
           traits.hides_value == other.traits.hides_value &&
           traits.guessed == other.traits.guessed &&
           traits.after_observing == other.traits.after_observing &&
           traits.reads_map == other.traits.reads_map;
  }

  uint8_t operation_bits : 2;
  uint8_t size_log : 3;
  uint8_t via_bits : 3;
  InstructionTraits traits;
};
static_assert(sizeof(AccessType) == 2);

WARPSAN_HD AccessType MakeAccessType(Operation operation, uint32_t size_log,
                                     InstructionTraits traits, Via via = Via::kThread) {
  // The callback knows an atomic even where the machine code could not be read.
  if (operation == Operation::kAtomic && traits.strength != Strength::kBlock) {
    traits.strength = Strength::kDevice;
  }
  return {static_cast<uint8_t>(operation), static_cast<uint8_t>(size_log),
          static_cast<uint8_t>(via), traits};
}

WARPSAN_HD AccessType MakeAccessType(Operation operation, uint32_t size_log, Via via) {
  return MakeAccessType(operation, size_log, InstructionTraits(), via);
}

// Where an asynchronous access came from and where it completes, in 16 bits.
//
//   0..6 slot   7..10 rank   11..15 lane
class Origin {
 public:
  Origin() = default;
  WARPSAN_HD explicit Origin(uint16_t bits) : bits_(bits) {}
  // `lane` issued it, if it is spread. It is attached to that slot of that rank, if to any.
  WARPSAN_HD Origin(int lane, uint32_t rank, uint32_t slot)
      : bits_(static_cast<uint16_t>(lane << 11 | rank << 7 | slot)) {
    WARPSAN_ASSERT(lane < kLanes && rank < kMaxClusterSize && slot < 128);
  }

  // One of several `lanes` issued it, and it completes with a group.
  WARPSAN_HD static Origin AnyOf(LaneMask lanes) { return {FirstLane(lanes), 1, 0}; }

  WARPSAN_HD bool is_vague() const { return rank() != 0 && slot() == 0; }
  WARPSAN_HD uint16_t bits() const { return bits_; }
  WARPSAN_HD int lane() const { return bits_ >> 11; }
  WARPSAN_HD uint32_t rank() const { return bits_ >> 7 & 15; }
  WARPSAN_HD uint32_t slot() const { return bits_ & 127; }

 private:
  uint16_t bits_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RULE_ACCESS_TYPE_H_
