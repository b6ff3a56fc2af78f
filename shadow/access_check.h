// Checks an access against the shadow, then adds it there.
//
// Each lane walks the witnesses of its own bytes. Lanes in one line then succeed or retry together:
// their walk counts if the line did not change meanwhile, which taking its lock also proves. So of
// two accesses that two workers analyse at once, the later to lock sees the other.

#ifndef WARPSAN_SHADOW_ACCESS_CHECK_H_
#define WARPSAN_SHADOW_ACCESS_CHECK_H_

#include <cstdint>

#include "shadow/access.h"
#include "shadow/atomics.h"
#include "shadow/hazard.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/witness.h"
#include "shadow/witness_writer.h"

namespace warpsan {

// A step that is not done can be repeated once there is room, or the SignalGate has advanced.
enum class Outcome : uint8_t { kDone, kPoolEmpty, kHazardsFull, kWaiting };

template <typename Shadow>
class AccessCheck {
 public:
  WARPSAN_HD AccessCheck(const Pool& pool, const HazardTable& hazards, const LaunchState& launch,
                         Shadow& shadow, const Access& access)
      : pool_(pool), hazards_(hazards), launch_(launch), shadow_(shadow), access_(access) {}

  // Uniform.
  WARPSAN_HD Outcome Run(LaneMask lanes) {
    // These lanes fault, so their access never happens.
    lanes = LanesWhere(lanes, [&](int lane) {
      const uint64_t address = access_.addresses[lane];
      return shadow_.Holds(address) && (address & (access_.type.size() - 1)) == 0;
    });
    if (lanes == 0) return Outcome::kDone;

    PerLane<Line*> lines;
    if (!shadow_.Locate(lanes, access_.addresses, lines)) return Outcome::kPoolEmpty;
    same_line_ = GroupBy(lanes, [&](int lane) { return LineNumber(lane); });
    if (access_.type.is_store()) CompareLanes(lanes);

    for (bool first_try = true; lanes != 0; first_try = false) {
      if (!first_try) Pause();
      const LaneMask walked =
          LanesWhere(lanes, [&](int lane) { return Survey(lane, lines[lane], first_try); });
      if (LanesWhere(lanes, [&](int lane) { return hazards_full_[lane]; }) != 0) {
        return Outcome::kHazardsFull;
      }
      const LaneMask uncovered =
          LanesWhere(walked, [&](int lane) { return !visits_[lane].coverage.covered(); });
      const LaneMask steady = Shadow::kShared ? lanes : SteadyLines(lanes, walked, uncovered);
      LaneMask unwritten = uncovered & steady;
      if (unwritten != 0 && !Write(unwritten)) return Outcome::kPoolEmpty;
      lanes = (lanes & ~steady) | WholeGroups(lanes, same_line_, unwritten);
    }
    return Outcome::kDone;
  }

 private:
  // A list that is read without its lock may seem to be a cycle.
  static constexpr uint32_t kStepsBetweenChecks = 256;

  WARPSAN_HD auto LineNumber(int lane) const {
    if constexpr (Shadow::kShared) {
      return static_cast<uint32_t>(access_.addresses[lane]) / kLineBytes;
    } else {
      return AtomicWord{access_.addresses[lane] / kLineBytes};
    }
  }

  // Lanes that store to one address race with each other.
  WARPSAN_HD void CompareLanes(LaneMask lanes) {
    const PerLane<LaneMask> same_address = GroupBy(lanes, [&](int lane) {
      return FirstLane(same_line_[lane]) * kLineBytes + access_.OffsetOf(lane);
    });
    const LaneMask followers = lanes & ~Leaders(lanes, same_address);
    if (followers == 0) return;
    const auto leader = [&](int lane) { return FirstLane(same_address[lane]); };
    const auto leader_values = Gather(followers, access_.values, leader);
    ForLanes(followers, [&](int lane) {
      const Relation relation = Relation::kSameInstruction;
      const bool same_value = leader_values[lane] == access_.values[lane];
      const HazardKind kind =
          Judge(access_.type, access_.type, relation, same_value, launch_.unmodelled);
      if (kind == HazardKind::kNone) return;
      const Hazard hazard =
          HazardOf(lane, access_.SideOf(leader(lane)), kind, relation, access_.BytesOf(lane), 1);
      hazards_full_[lane] |= !hazards_.Add(hazard);
    });
  }

  // Reports what the lane races with, and tallies its peers. False if the line was changing.
  WARPSAN_HD bool Survey(int lane, Line* line, bool counts) {
    LineVisit& at = visits_[lane];
    at = {.line = line};
    if (!shadow_.Open(line, at.snapshot)) return false;
    if (at.snapshot.granules != 0) {
      const Node* heads = pool_.At<GranuleLists>(at.snapshot.granules)->heads;
      at.granule_head = shadow_.Checked(shadow_.Load(heads + access_.GranuleOf(lane)));
    }
    if constexpr (!Shadow::kShared) {
      const bool has_packed = access_.pipeline == nullptr && launch_.global.packed != 0;
      if (has_packed && !SurveyPacked(lane, counts)) return false;
    }
    uint32_t steps = 0;
    Peers peers;
    return ForEachWitness(pool_, shadow_, at, [&](Node node, const Witness& witness) {
      if (++steps % kStepsBetweenChecks == 0 && !shadow_.IsUnchanged(line, at.snapshot)) {
        return false;
      }
      at.saw_empty_witness |= witness.lanes == 0;
      const bool alike = Peers::IsAlike(access_, witness);
      const bool may_conflict = MayConflict(witness.type, access_.type);
      if (!alike && !may_conflict) return true;
      if constexpr (!Shadow::kShared) {
        if (may_conflict) shadow_.NoteOverwrite(witness);
      }
      const LaneMask lanes = witness.LanesOverlapping(access_.OffsetOf(lane), access_.type.size());
      if (lanes == 0) return true;
      const bool is_peer = alike && peers.Includes(access_, witness);
      if (!is_peer && !may_conflict) return true;
      const LaneMask unordered = access_.Unordered(pool_, witness, lanes, lane);
      if (is_peer) {
        const bool same_value = !access_.type.has_value() || SameValue(lane, witness, lanes);
        const LaneMask replaced = lanes & (access_.Outlasts(witness, lane) | ~unordered);
        at.coverage.Add(access_, lane, node, witness, lanes, replaced, same_value);
      }
      if (!may_conflict) return true;
      if (access_.writes_met != nullptr) (*access_.writes_met)[lane].Add(witness);
      const Access::Unfenced unfenced =
          unordered == 0 ? access_.FindUnfenced(witness, lanes, lane) : Access::Unfenced{};
      return (unordered | unfenced.lanes) == 0 ||
             Confront(lane, witness, unordered | unfenced.lanes, unfenced.kind, counts);
    });
  }

  WARPSAN_HD bool SurveyPacked(int lane, bool counts) {
    const auto meet = [&](const Witness& witness) {
      if (!MayConflict(witness.type, access_.type)) return true;
      shadow_.NoteOverwrite(witness);
      const LaneMask lanes = witness.LanesOverlapping(access_.OffsetOf(lane), access_.type.size());
      const LaneMask unordered = access_.Unordered(pool_, witness, lanes, lane);
      return unordered == 0 || Confront(lane, witness, unordered, HazardKind::kNone, counts);
    };
    return shadow_.packed().ForEach(LineNumber(lane), meet) &&
           (access_.type.is_load() ||
            shadow_.scattered().ForEach(access_.addresses[lane], kGranuleBytes, meet));
  }

  // Compares the stored values of `lane` and the first of the witness's `lanes`.
  WARPSAN_HD bool SameValue(int lane, const Witness& witness, LaneMask lanes) const {
    if (witness.listed_values == 0) return witness.data == access_.values[lane];
    const Fingerprint* values =
        pool_.At<Fingerprint>(shadow_.Checked(witness.values, kNodesPerValueList));
    return shadow_.Load(values + witness.ValueIndexOf(FirstLane(lanes))) == access_.values[lane];
  }

  // Reports the worst hazard between `lane` and the `unordered` lanes of a witness. If signals may
  // have ordered them, each of those lanes is a suspect instead. If there is a `flaw`, that is all
  // that keeps them from being ordered.
  WARPSAN_HD bool Confront(int lane, const Witness& witness, LaneMask unordered, HazardKind flaw,
                           bool counts) {
    if (access_.IsOrderedByObservation(witness, lane)) return true;
    const bool is_suspect = flaw == HazardKind::kNone && access_.knowledge != nullptr &&
                            access_.knowledge->MayFollow(witness);
    const bool both_store = witness.type.has_value() && access_.type.has_value();
    int other = -1;
    bool same_value = false;
    for (; unordered != 0; unordered = WithoutFirstLane(unordered)) {
      if ((witness.BytesOf(FirstLane(unordered)) & access_.BytesOf(lane)) == 0) continue;
      other = FirstLane(unordered);
      same_value = both_store && SameValue(lane, witness, unordered);
      if (is_suspect) {
        const LaneMask alike = witness.stride == 0 ? unordered : LaneBit(other);
        if (!Report(lane, witness, alike, same_value, true, flaw, counts)) return false;
        if (witness.stride == 0) break;
      } else if (!same_value || witness.listed_values == 0) {
        break;
      }
    }
    return other < 0 || is_suspect ||
           Report(lane, witness, LaneBit(other), same_value, false, flaw, counts);
  }

  // False if the line was changing.
  WARPSAN_HD bool Report(int lane, const Witness& witness, LaneMask others, bool same_value,
                         bool is_suspect, HazardKind flaw, bool counts) {
    const Relation relation = access_.RelationTo(witness);
    HazardKind kind = Judge(witness.type, access_.type, relation, same_value, launch_.unmodelled);
    if (kind == HazardKind::kNone || (flaw != HazardKind::kNone && !FailsRun(kind))) return true;
    if (FailsRun(kind))
      kind = flaw != HazardKind::kNone ? flaw : access_.Refine(kind, witness, others);
    // What would not fail the run is not worth a search.
    if (is_suspect && kind != HazardKind::kUndecided && !FailsRun(kind)) return true;
    if (!shadow_.IsUnchanged(visits_[lane].line, visits_[lane].snapshot)) return false;
    const int other = FirstLane(others);
    const LaneMask threads = witness.ThreadsOf(others);
    const auto thread = static_cast<uint16_t>(witness.warp * kLanes + FirstLane(threads));
    Hazard hazard = HazardOf(
        lane,
        {witness.site, witness.block, thread, witness.type, witness.time, Origin(witness.data)},
        kind, relation, witness.BytesOf(other) & access_.BytesOf(lane), counts ? 1 : 0);
    if (access_.knowledge != nullptr) {
      hazard.first_lanes = threads;
      hazard.may_lack_signals = relation == Relation::kOtherBlock &&
                                !launch_.protocols.order_blocks &&
                                witness.time < launch_.batch_time;
      hazard.second_view =
          access_.clock->ViewOf(pool_, access_.warp, LaneBit(access_.ThreadOf(lane)));
    }
    hazards_full_[lane] |=
        !(is_suspect ? hazards_.suspects.Add(launch_.serial, hazard) : hazards_.Add(hazard));
    return true;
  }

  WARPSAN_HD Hazard HazardOf(int lane, const HazardSide& other, HazardKind kind, Relation relation,
                             uint32_t common_bytes, uint32_t count) const {
    const uint64_t granule = access_.addresses[lane] / kGranuleBytes * kGranuleBytes;
    return {.count = count,
            .address = granule + FirstLane(common_bytes),
            .launch = launch_.tag,
            .kind = kind,
            .relation = relation,
            .shared = Shadow::kShared,
            .first = other,
            .second = access_.SideOf(lane)};
  }

  // The lanes of the lines whose survey stands, or will once their lock is taken.
  WARPSAN_HD LaneMask SteadyLines(LaneMask lanes, LaneMask walked, LaneMask uncovered) const {
    PerLane<uint32_t> versions;
    ForLanes(lanes, [&](int lane) { versions[lane] = visits_[lane].snapshot.version; });
    const auto first =
        Gather(lanes, versions, [&](int lane) { return FirstLane(same_line_[lane]); });
    const LaneMask disturbed = LanesWhere(lanes, [&](int lane) {
      if (!HasLane(walked, lane) || first[lane] != versions[lane]) return true;
      const bool will_lock = (same_line_[lane] & uncovered) != 0;
      return !will_lock && !shadow_.IsUnchanged(visits_[lane].line, visits_[lane].snapshot);
    });
    return lanes & ~WholeGroups(lanes, same_line_, disturbed);
  }

  // Adds the witnesses of the `lanes` whose line can be locked, and takes those out of `lanes`.
  WARPSAN_HD bool Write(LaneMask& lanes) {
    WitnessWriter<Shadow> writer(pool_, shadow_, access_, visits_, lanes, same_line_);
    if (!writer.Reserve()) return false;
    const LaneMask holders = LanesWhere(Leaders(lanes, same_line_), [&](int lane) {
      return shadow_.TryLock(visits_[lane].line, visits_[lane].snapshot);
    });
    const LaneMask locked = WholeGroups(lanes, same_line_, holders);
    if (locked == 0) return true;
    writer.Write(locked);
    ForLanes(holders,
             [&](int lane) { shadow_.Unlock(visits_[lane].line, visits_[lane].snapshot); });
    lanes &= ~locked;
    return true;
  }

  const Pool& pool_;
  const HazardTable& hazards_;
  const LaunchState& launch_;
  Shadow& shadow_;
  const Access& access_;

  PerLane<LaneMask> same_line_;
  PerLane<LineVisit> visits_;
  PerLane<bool> hazards_full_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ACCESS_CHECK_H_
