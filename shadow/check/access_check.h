// Walks the shadow with an access: runs the race check on each witness, then adds the access there.
//
// Each lane walks the witnesses of its own bytes. Lanes in one line then succeed or retry together:
// their walk counts if the line did not change meanwhile, which taking its lock also proves. So of
// two accesses that two workers analyse at once, the later to lock sees the other.

#ifndef WARPSAN_SHADOW_CHECK_ACCESS_CHECK_H_
#define WARPSAN_SHADOW_CHECK_ACCESS_CHECK_H_

#include <cstdint>

#include "shadow/check/access.h"
#include "shadow/check/check_view.h"
#include "shadow/check/coverage.h"
#include "shadow/check/crowd_check.h"
#include "shadow/check/happens_before.h"
#include "shadow/check/race_check.h"
#include "shadow/check/race_report.h"
#include "shadow/check/witness_writer.h"
#include "shadow/rule/hazard.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/line_runs.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/record.h"
#include "shadow/witness/witness.h"

namespace warpsan {

template <Variant kVariant, typename Shadow>
class AccessCheck {
 public:
  WARPSAN_HD AccessCheck(const CheckView& view, LaunchState& launch, Shadow& shadow,
                         const HappensBefore<kVariant>& order, const Access& access)
      : view_(view),
        pool_(view.pool),
        hazards_(view.hazards),
        launch_(launch),
        shadow_(shadow),
        order_(order),
        access_(access) {}

  // For those lanes of the access. If it is not done, some may have been checked and added, and
  // running it again does no harm. Collective.
  WARPSAN_HD Outcome Run(LaneMask lanes) {
    // These lanes fault, so their access never happens.
    lanes = LanesWhere(lanes, [&](int lane) {
      const uint64_t address = access_.addresses[lane];
      return shadow_.Holds(address) && (address & (access_.type.size() - 1)) == 0;
    });
    if (lanes == 0) return Outcome::kDone;

    PerLane<ShadowLine*> lines;
    if (!shadow_.Locate(lanes, access_.addresses, lines)) return Outcome::kPoolEmpty;
    same_line_ = GroupBy(lanes, [&](int lane) { return LineNumber(lane); });
    if (access_.type.is_store()) CompareLanes(lanes);

    for (bool first_try = true; lanes != 0; first_try = false) {
      if (!first_try) Pause();
      const LaneMask walked =
          LanesWhere(lanes, [&](int lane) { return Walk(lane, lines[lane], first_try); });
      if (LanesWhere(lanes, [&](int lane) { return hazards_full_[lane]; }) != 0) {
        return Outcome::kHazardsFull;
      }
      const LaneMask uncovered =
          LanesWhere(walked, [&](int lane) { return !visits_[lane].coverage.covered(); });
      // A drop comes before the line is seen to be steady, and a question after its witness. So of
      // two that are analysed at once, one sees the other.
      TellCrowd(walked, false);
      const LaneMask steady = Shadow::kShared ? lanes : SteadyLines(lanes, walked, uncovered);
      LaneMask unwritten = uncovered & steady;
      if (unwritten != 0 && !Write(unwritten)) return Outcome::kPoolEmpty;
      TellCrowd(steady & ~unwritten, true);
      lanes = (lanes & ~steady) | WholeGroups(lanes, same_line_, unwritten);
    }
    return Outcome::kDone;
  }

 private:
  // A list that is read without its lock may seem to be a cycle.
  static constexpr uint32_t kStepsBetweenChecks = 256;
  static constexpr bool kHasCrowds = kVariant != Variant::kBarriers && !Shadow::kShared;

  WARPSAN_HD auto LineNumber(int lane) const {
    if constexpr (Shadow::kShared) {
      return static_cast<uint32_t>(access_.addresses[lane]) / kLineBytes;
    } else {
      return AtomicWord{access_.addresses[lane] / kLineBytes};
    }
  }

  WARPSAN_HD void TellCrowd(LaneMask lanes, bool asks) const {
    if constexpr (kHasCrowds) {
      lanes = LanesWhere(lanes, [&](int lane) {
        return asks ? visits_[lane].meets_crowd : visits_[lane].coverage.is_crowded_out();
      });
      if (lanes != 0) LogForCrowd(view_, launch_, order_.clock(), access_, lanes, asks);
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
      const bool same_value = leader_values[lane] == access_.values[lane];
      hazards_full_[lane] |=
          ReportOf(lane, true).WithLane(leader(lane), same_value) == Reported::kNoRoom;
    });
  }

  // Reports what the lane races with, and counts its peers. False if the line was changing.
  WARPSAN_HD bool Walk(int lane, ShadowLine* line, bool counts) {
    LineVisit& at = visits_[lane];
    at = {.line = line};
    if (!shadow_.Open(line, at.snapshot)) return false;
    if (at.snapshot.granules != 0) {
      const Node* heads = pool_.At<GranuleLists>(at.snapshot.granules)->heads;
      at.granule_head = Shadow::Checked(pool_, Shadow::Load(heads + access_.GranuleOf(lane)));
      if (Shadow::kShared && at.snapshot.has_words) {
        const bool keeps_to_own = launch_.plan.Uses(Optimization::kWordLists);
        const uint32_t size = keeps_to_own ? access_.type.size() : kGranuleBytes;
        at.words = WordsAt(access_.OffsetOf(lane) & ~(size - 1), size);
      }
    }

    uint32_t steps = 0;
    PeerFinder finder(order_, access_, lane);
    // With nothing to race with, the walk only has to find the thread's last turn. A store also
    // has to find the latest with another value.
    const bool is_short = Shadow::kShared && !access_.type.has_value() &&
                          at.snapshot.IsHarmlessTo(access_.type) &&
                          launch_.plan.Uses(Optimization::kShortWalks);
    const bool ended = ForEachWitness<Shadow>(pool_, at, [&](Node node, const Witness& witness) {
      if (++steps % kStepsBetweenChecks == 0 && !Shadow::IsUnchanged(line, at.snapshot)) {
        return false;
      }
      at.saw_empty_witness |= witness.lanes == 0;
      if (const LaneMask peers = finder.PeersIn(witness); peers != 0) {
        const bool same_value =
            !access_.type.has_value() || access_.StoresTheSame<Shadow>(pool_, lane, witness, peers);
        at.coverage.Add(order_, access_, lane, witness,
                        {node, peers, finder.Superseded(witness, peers), same_value});
        if (is_short && at.coverage.has_met_own_turn()) return false;
      }

      if (kHasCrowds && CrowdLog::Concerns(at.snapshot, access_.type))
        at.meets_crowd |= MayRaceWithPeers(pool_, access_, lane, witness);
      const RaceCandidate race = CheckRace(order_, access_, lane, witness);
      if (race.lanes == 0) return true;
      const Reported reported = ReportOf(lane, counts).WithWitness(witness, race);
      hazards_full_[lane] |= reported == Reported::kNoRoom;
      return reported != Reported::kLineChanged;
    });
    return ended || is_short;
  }

  WARPSAN_HD RaceReport<kVariant, Shadow> ReportOf(int lane, bool counts) const {
    const LineVisit& at = visits_[lane];
    return {pool_, hazards_, launch_, order_, access_, lane, counts, at.line, at.snapshot};
  }

  // The lanes of the lines whose walk stands, or will once their lock is taken.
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
    WitnessWriter writer(pool_, shadow_, order_, access_, visits_, lanes, same_line_);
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

  const CheckView& view_;
  const Pool& pool_;
  const HazardTable& hazards_;
  LaunchState& launch_;
  Shadow& shadow_;
  const HappensBefore<kVariant>& order_;
  const Access& access_;

  PerLane<LaneMask> same_line_;
  PerLane<LineVisit> visits_;
  PerLane<bool> hazards_full_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_CHECK_ACCESS_CHECK_H_
