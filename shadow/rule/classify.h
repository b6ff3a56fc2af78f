// Whether two overlapping accesses that nothing ordered are a race, and of what kind.

#ifndef WARPSAN_SHADOW_RULE_CLASSIFY_H_
#define WARPSAN_SHADOW_RULE_CLASSIFY_H_

#include "shadow/rule/access_type.h"
#include "shadow/rule/kinds.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/protocols.h"

namespace warpsan {

// False if Classify would return kNone whichever threads made the accesses.
WARPSAN_HD bool MayConflict(AccessType a, AccessType b) {
  if (a.is_load() && b.is_load()) return false;
  return a.traits.strength != Strength::kDevice || b.traits.strength != Strength::kDevice;
}

// Of two strong accesses: whether one may undo the other's update. Only atomics cannot.
WARPSAN_HD bool MayLoseUpdate(AccessType a, AccessType b) {
  return !a.is_load() && !b.is_load() && (a.is_volatile() || b.is_volatile());
}

namespace classify_internal {

WARPSAN_HD HazardKind KindIfUnordered(AccessType a, AccessType b, Relation relation,
                                      bool same_value) {
  const bool both_strong = !a.is_plain() && !b.is_plain();
  const bool too_narrow =
      relation == Relation::kOtherBlock && (a.is_block_scoped() || b.is_block_scoped());
  if (both_strong && !too_narrow) {
    const bool is_flag = a.traits.polled || b.traits.polled;
    const bool both_volatile = a.is_volatile() && b.is_volatile();
    if (is_flag || !(both_volatile || MayLoseUpdate(a, b))) return HazardKind::kNone;
    if (same_value) return both_volatile ? HazardKind::kSameValue : HazardKind::kNone;
    if (both_volatile && relation == Relation::kSameWarp) return HazardKind::kMissingWarpSync;
    return MayLoseUpdate(a, b) ? HazardKind::kVolatileData : HazardKind::kUnorderedVolatile;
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

}  // namespace classify_internal

// `same_value` says that both are stores with one value hash.
WARPSAN_HD HazardKind Classify(AccessType a, AccessType b, Relation relation, bool same_value,
                               UnmodelledSync unmodelled) {
  namespace internal = classify_internal;
  if (!MayConflict(a, b)) return HazardKind::kNone;
  // Generated code has several warps store copies of one tile.
  if (same_value && a.traits.hides_value && b.traits.hides_value) return HazardKind::kUndecided;
  const HazardKind kind = internal::KindIfUnordered(a, b, relation, same_value);
  if (relation == Relation::kSameInstruction) return kind;
  const UnmodelledSync enough = relation == Relation::kOtherBlock ? UnmodelledSync::kAcrossBlocks
                                                                  : UnmodelledSync::kWithinBlocks;
  // Which of the reported warps ran the init is not known, but one of them did.
  if (a.via() == Via::kMbarrier && b.via() == Via::kMbarrier &&
      (a.traits.guessed || b.traits.guessed)) {
    return a.is_store() && b.is_store() ? HazardKind::kNone : kind;
  }
  if (internal::MayBeFlag(a, b) || internal::MayBeFlag(b, a)) return HazardKind::kNone;
  const bool in_doubt = unmodelled >= enough || a.traits.guessed || b.traits.guessed ||
                        internal::MayBeNeighbour(a, b) || internal::MayBeNeighbour(b, a);
  if (!in_doubt) return kind;
  // What would not fail the run if it were unordered is not worth a doubt.
  return FailsRun(kind) ? HazardKind::kUndecided : HazardKind::kNone;
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RULE_CLASSIFY_H_
