// Turns what the race check leaves into hazards. Few accesses get here, so it is compiled out of
// line, and takes copies of what the check keeps in registers.

#ifndef WARPSAN_SHADOW_CHECK_RACE_REPORT_H_
#define WARPSAN_SHADOW_CHECK_RACE_REPORT_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/happens_before.h"
#include "shadow/check/race_check.h"
#include "shadow/rule/access_type.h"
#include "shadow/rule/classify.h"
#include "shadow/rule/hazard.h"
#include "shadow/rule/kinds.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/plan.h"
#include "shadow/witness/witness.h"

namespace warpsan {

enum class Reported : uint8_t {
  kDone,
  kLineChanged,  // The witness may be garbage, so the walk has to start again.
  kNoRoom,
};

// Run by one lane, for its own access.
template <Variant kVariant, typename Shadow>
struct RaceReport {
  // Lane `other` of the same instruction stores to the same address.
  WARPSAN_HD_CALLED Reported WithLane(int other, bool same_value) const {
    const Relation relation = Relation::kSameInstruction;
    const HazardKind kind =
        Classify(access.type, access.type, relation, same_value, launch.unmodelled);
    if (kind == HazardKind::kNone) return Reported::kDone;
    const Hazard hazard = HazardOf(access.SideOf(other), kind, relation, access.BytesOf(lane));
    return hazards.Add(hazard) ? Reported::kDone : Reported::kNoRoom;
  }

  // Reports the worst hazard with the candidate's lanes; or each of those, if they are suspects.
  WARPSAN_HD_CALLED Reported WithWitness(Witness witness, RaceCandidate race) const {
    const bool both_store = witness.type.has_value() && access.type.has_value();
    LaneMask worst = 0;
    bool same_value = false;
    for (LaneMask rest = race.lanes; rest != 0; rest = WithoutFirstLane(rest)) {
      if ((witness.BytesOf(FirstLane(rest)) & access.BytesOf(lane)) == 0) continue;
      same_value = both_store && access.StoresTheSame<Shadow>(pool, lane, witness, rest);
      // Lanes of one address differ in nothing but their signals.
      if (race.is_suspect && witness.stride == 0) return Add(witness, rest, same_value, race);
      worst = LaneBit(FirstLane(rest));
      if (race.is_suspect) {
        const Reported reported = Add(witness, worst, same_value, race);
        if (reported != Reported::kDone) return reported;
      } else if (!same_value || witness.listed_values == 0) {
        break;
      }
    }
    return worst == 0 || race.is_suspect ? Reported::kDone : Add(witness, worst, same_value, race);
  }

  WARPSAN_HD HazardKind KindOf(const Witness& witness, LaneMask lanes, bool same_value,
                               RaceCandidate race) const {
    const HazardKind kind = Classify(witness.type, access.type, access.RelationTo(witness),
                                     same_value, launch.unmodelled);
    if (race.missing_fence != HazardKind::kNone) {
      return FailsRun(kind) ? race.missing_fence : HazardKind::kNone;
    }
    if (FailsRun(kind)) return order.WhatIsMissing(kind, access, witness, lanes);
    // A search that cannot end in a warning is not worth its cost.
    return race.is_suspect && kind == HazardKind::kSameValue ? HazardKind::kNone : kind;
  }

  WARPSAN_HD_CALLED Reported Add(const Witness& witness, LaneMask lanes, bool same_value,
                                 RaceCandidate race) const {
    const HazardKind kind = KindOf(witness, lanes, same_value, race);
    if (kind == HazardKind::kNone) return Reported::kDone;
    if (!Shadow::IsUnchanged(line, snapshot)) return Reported::kLineChanged;

    const LaneMask threads = witness.ThreadsOf(lanes);
    const auto thread = static_cast<uint16_t>(witness.warp * kLanes + FirstLane(threads));
    Hazard hazard = HazardOf(
        {witness.site, witness.block, thread, witness.type, witness.time, Origin(witness.data)},
        kind, access.RelationTo(witness), witness.BytesOf(FirstLane(lanes)) & access.BytesOf(lane));
    if (kVariant != Variant::kBarriers) {
      hazard.first_lanes = threads;
      hazard.second_view = order.clock().ViewOf(pool, access.warp, LaneBit(access.ThreadOf(lane)));
    }
    const bool added =
        race.is_suspect ? hazards.suspects.Add(launch.serial, hazard) : hazards.Add(hazard);
    return added ? Reported::kDone : Reported::kNoRoom;
  }

  WARPSAN_HD Hazard HazardOf(const HazardSide& other, HazardKind kind, Relation relation,
                             uint32_t common_bytes) const {
    const uint64_t granule = access.addresses[lane] / kGranuleBytes * kGranuleBytes;
    return {.count = counts ? 1U : 0U,
            .address = granule + FirstLane(common_bytes),
            .launch = launch.tag,
            .kind = kind,
            .relation = relation,
            .shared = Shadow::kShared,
            .is_read_only = access.is_read_only,
            .first = other,
            .second = access.SideOf(lane)};
  }

  const Pool& pool;
  const HazardTable& hazards;
  const LaunchDescription& launch;
  HappensBefore<kVariant> order;
  Access access;
  int lane;
  bool counts;  // Otherwise an earlier walk of the line may have counted the same pairs.
  const ShadowLine* line;
  ShadowLine snapshot;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_RACE_REPORT_H_
