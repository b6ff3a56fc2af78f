#include "host/order/conflict.h"
#include "shadow/rule/classify.h"

namespace warpsan {

HazardKind MissingOrder(const IssuedOperation& earlier, const IssuedOperation& later) {
  const auto either_is = [&](OperationKind kind) {
    return earlier.kind == kind || later.kind == kind;
  };
  if (either_is(OperationKind::kFree)) return HazardKind::kUnorderedFree;
  if (either_is(OperationKind::kAllocation)) return HazardKind::kUnorderedAllocation;
  if (either_is(OperationKind::kHostAccess)) return HazardKind::kUnorderedHostAccess;
  if (later.past.Knows(earlier.stamp)) return HazardKind::kMissingDependencyWait;
  return earlier.queue.SharesReplayWith(later.queue) ? HazardKind::kMissingGraphEdge
                                                     : HazardKind::kUnorderedStreams;
}

HazardKind JudgeConflict(const Conflict::Side& earlier, const Conflict::Side& later,
                         bool same_value) {
  const HazardKind kind = Classify(earlier.place->type, later.place->type, Relation::kOtherBlock,
                                   same_value, UnmodelledSync::kNone);
  if (!FailsRun(kind)) return kind;
  const IssuedOperation& first = *earlier.operation;
  const IssuedOperation& second = *later.operation;
  const HazardKind missing = MissingOrder(first, second);
  // With no trigger, a dependent starts once all blocks have exited. Only their writes may be late.
  const bool precedes_dependents = first.traits.triggers_dependents
                                       ? earlier.place->is_released_to_dependents
                                       : earlier.place->type.is_load();
  if (missing == HazardKind::kMissingDependencyWait && precedes_dependents) {
    return HazardKind::kNone;
  }
  const bool both_kernels =
      first.kind == OperationKind::kKernel && second.kind == OperationKind::kKernel;
  // The strong accesses of a stream itself are meant for flags.
  if (kind == HazardKind::kVolatileData) return both_kernels ? kind : HazardKind::kNone;
  const bool is_own_kind =
      kind == HazardKind::kPlainReadVsAtomic || kind == HazardKind::kScopeTooNarrow;
  return both_kernels && is_own_kind ? kind : missing;
}

}  // namespace warpsan
