// The race check: one lane of an access against one witness of its line.

#ifndef WARPSAN_SHADOW_CHECK_RACE_CHECK_H_
#define WARPSAN_SHADOW_CHECK_RACE_CHECK_H_

#include "shadow/check/access.h"
#include "shadow/check/happens_before.h"
#include "shadow/rule/classify.h"
#include "shadow/rule/kinds.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/plan.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// Lanes of a witness that nothing here orders before an access.
struct RaceCandidate {
  LaneMask lanes = 0;
  HazardKind missing_fence = HazardKind::kNone;  // If set, synchronization does order them.
  bool is_suspect = false;                       // The host may yet find a path of signals.
};

// Those of the witness's `lanes` that lack synchronization with the access, or a fence beside that.
template <Variant kVariant>
WARPSAN_HD RaceCandidate CheckOrder(const HappensBefore<kVariant>& order, const Access& access,
                                    int lane, const Witness& witness, LaneMask lanes) {
  const LaneMask unordered = order.Unordered(access, lane, witness, lanes);
  if (unordered != 0) return {.lanes = unordered, .is_suspect = order.MayBeBySignals(witness)};
  const auto unfenced = order.LackingFence(access, lane, witness, lanes);
  return {unfenced.lanes, unfenced.kind};
}

// A list of reasons to stop, the commonest first. What is left goes to race_report.h.
template <Variant kVariant>
WARPSAN_HD RaceCandidate CheckRace(const HappensBefore<kVariant>& order, const Access& access,
                                   int lane, const Witness& witness) {
  // Both read, or both are atomic with every thread.
  if (!MayConflict(witness.type, access.type)) return {};

  // They have no byte in common.
  const LaneMask lanes = access.Overlapping(witness, lane);
  if (lanes == 0) return {};

  // Synchronization orders them, with every fence that it needs.
  const RaceCandidate race = CheckOrder(order, access, lane, witness, lanes);
  if (race.lanes == 0 && !access.is_read_only) return {};
  // No synchronization makes a write reach a load through the read-only cache.
  if (race.lanes == 0) return {lanes, HazardKind::kReadOnlyLoad};

  // One is a strong write that the other's thread has seen.
  if (order.ByObservation(access, lane, witness)) return {};
  if (order.MayHaveBeenObserved(access, witness)) return {.lanes = race.lanes, .is_suspect = true};

  return race;
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_RACE_CHECK_H_
