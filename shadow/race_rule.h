// Whether two overlapping accesses that nothing ordered are a race, and of what kind.

#ifndef WARPSAN_SHADOW_RACE_RULE_H_
#define WARPSAN_SHADOW_RACE_RULE_H_

#include <cstdint>

#include "shadow/instruction.h"
#include "shadow/launch.h"
#include "shadow/portable.h"
#include "shadow/record.h"

namespace warpsan {

// How far apart the two threads are.
enum class Relation : uint8_t { kSameInstruction, kSameWarp, kSameBlock, kOtherBlock };

// Where several fit one pair of source lines, the last of them is reported.
enum class HazardKind : uint8_t {
  kNone,
  kUndecided,  // Something that the analysis does not model may have ordered them.
  kSameValue,
  kUnorderedVolatile,
  kMissingWarpSync,
  kPlainReadVsAtomic,
  kMissingProxyFence,
  kMissingAcquire,
  kConflictingLanes,
  kMissingBarrier,
  kUnsynchronizedBlocks,
  kPlainWriteVsAtomic,
  // The host finds these, and kMissingAcquire, by what would complete a path of signals. Only two
  // strong accesses give kScopeTooNarrow directly.
  kUnsharedAcquire,  // One thread waits for the signal, and the others do not wait for that thread.
  kMissingRelease,
  kEarlySignal,
  kScopeTooNarrow,
  kMissingWait,  // An asynchronous operation is ordered before the access, but not its completion.
  kPeerNotStarted,
  kPeerExited,
  // The host finds these between two launches, copies or the like.
  kMissingDependencyWait,
  kMissingGraphEdge,
  kUnorderedStreams,
  kUnorderedAllocation,
  kUnorderedFree,
};

WARPSAN_HD constexpr bool FailsRun(HazardKind kind) {
  return kind > HazardKind::kUnorderedVolatile;
}
WARPSAN_HD constexpr bool IsError(HazardKind kind) { return kind > HazardKind::kMissingAcquire; }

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
           traits.after_observing == other.traits.after_observing;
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

// False if Judge would return kNone whichever threads made the accesses.
WARPSAN_HD bool MayConflict(AccessType a, AccessType b) {
  if (a.is_load() && b.is_load()) return false;
  return a.traits.strength != Strength::kDevice || b.traits.strength != Strength::kDevice;
}

namespace race_rule_internal {

WARPSAN_HD HazardKind KindIfUnordered(AccessType a, AccessType b, Relation relation,
                                      bool same_value) {
  const bool both_strong = !a.is_plain() && !b.is_plain();
  const bool too_narrow =
      relation == Relation::kOtherBlock && (a.is_block_scoped() || b.is_block_scoped());
  if (both_strong && !too_narrow) {
    const bool is_flag = a.traits.polled || b.traits.polled;
    if (!a.is_volatile() || !b.is_volatile() || is_flag) return HazardKind::kNone;
    if (same_value) return HazardKind::kSameValue;
    return relation == Relation::kSameWarp ? HazardKind::kMissingWarpSync
                                           : HazardKind::kUnorderedVolatile;
  }
  if (same_value) return HazardKind::kSameValue;
  if (both_strong) return HazardKind::kScopeTooNarrow;
  if (relation == Relation::kSameInstruction) return HazardKind::kConflictingLanes;
  if (relation == Relation::kSameWarp) return HazardKind::kMissingWarpSync;
  if (a.is_atomic() || b.is_atomic()) {
    return (a.is_plain() ? a : b).is_load() ? HazardKind::kPlainReadVsAtomic
                                            : HazardKind::kPlainWriteVsAtomic;
  }
  return relation == Relation::kSameBlock ? HazardKind::kMissingBarrier
                                          : HazardKind::kUnsynchronizedBlocks;
}

// A 16-bit atomic is a compare-and-swap of the whole word, which leaves the other half as it was.
WARPSAN_HD bool MayBeNeighbour(AccessType loop, AccessType other) {
  return loop.traits.in_cas_loop && loop.size() == 4 && other.size() < 4;
}

// Without PTX, the store that sets a flag in shared memory looks plain.
WARPSAN_HD bool MayBeFlag(AccessType poll, AccessType other) {
  return poll.traits.guessed && poll.traits.polled && other.size_log == poll.size_log;
}

}  // namespace race_rule_internal

// `same_value` says that both are stores with one fingerprint.
WARPSAN_HD HazardKind Judge(AccessType a, AccessType b, Relation relation, bool same_value,
                            UnmodelledSync unmodelled) {
  namespace internal = race_rule_internal;
  if (!MayConflict(a, b)) return HazardKind::kNone;
  // Generated code has several warps store copies of one tile.
  if (same_value && a.traits.hides_value && b.traits.hides_value) return HazardKind::kUndecided;
  const HazardKind kind = internal::KindIfUnordered(a, b, relation, same_value);
  if (relation == Relation::kSameInstruction) return kind;
  const UnmodelledSync enough = relation == Relation::kOtherBlock ? UnmodelledSync::kAcrossBlocks
                                                                  : UnmodelledSync::kWithinBlocks;
  if (internal::MayBeFlag(a, b) || internal::MayBeFlag(b, a)) return HazardKind::kNone;
  const bool in_doubt = unmodelled >= enough || a.traits.guessed || b.traits.guessed ||
                        internal::MayBeNeighbour(a, b) || internal::MayBeNeighbour(b, a);
  if (!in_doubt) return kind;
  // What would not fail the run if it were unordered is not worth a doubt.
  return FailsRun(kind) ? HazardKind::kUndecided : HazardKind::kNone;
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RACE_RULE_H_
