#include "tests/engine/pipeline_oracle.h"

#include <algorithm>
#include <sstream>

namespace warpsan {
namespace {

using enum Severity;
using enum PipelineCausality::Lanes;

bool IsOrdinary(const PipelineStep& step) { return step.act <= Act::kAtomic; }
bool UsesAsyncProxy(const PipelineStep& step) {
  return step.act >= Act::kBulkCopy && step.act <= Act::kMma;
}
bool IsOnMbarrier(const PipelineStep& step) {
  return step.act >= Act::kInit && step.act <= Act::kWait;
}
bool SameWarp(const PipelineStep& a, const PipelineStep& b) {
  return a.block == b.block && a.warp == b.warp;
}

Severity SeverityOf(HazardKind kind) {
  return IsError(kind) ? kError : FailsRun(kind) ? kWarning : kNone;
}

template <typename Map>
void Raise(Map& map, const typename Map::key_type& key, Severity severity) {
  if (severity != kNone) map[key] = std::max(map[key], severity);
}

template <typename Map>
Severity Lookup(const Map& map, const typename Map::key_type& key) {
  return map.contains(key) ? map.at(key) : kNone;
}

template <typename Piece>
bool Overlap(const Piece& a, const Piece& b) {
  return a.start.block == b.start.block && a.start.offset < b.start.offset + b.bytes &&
         b.start.offset < a.start.offset + a.bytes;
}

}  // namespace

PipelineOracle::PipelineOracle(const PipelineProgram& program, bool any_lanes)
    : program_(program),
      has_flags_(program.Has(Act::kObserve)),
      any_lanes_(any_lanes),
      strict_(program, kApart),
      lock_step_(program, any_lanes ? kMerged : kInLockStep),
      running_(program.blocks(), program.warps * kLanes),
      accesses_at_exit_(program.blocks()) {
  for (const PipelineStep& step : program.steps) {
    const std::vector<Access> accesses = AccessesOf(step);
    for (const Access& access : accesses) Check(access);
    for (const Access& access : accesses) {
      strict_.Issue(step, accesses_.size(), access.completion);
      lock_step_.Issue(step, accesses_.size(), access.completion);
      accesses_.push_back(access);
    }
    strict_.Synchronize(step);
    lock_step_.Synchronize(step);
    if (step.act != Act::kExit) continue;
    running_[step.block] -= CountLanes(step.lanes);
    accesses_at_exit_[step.block] = accesses_.size();
  }
  for (uint32_t block = 0; block < program.blocks(); ++block) CheckExit(block);
}

std::vector<PipelineOracle::Access> PipelineOracle::AccessesOf(const PipelineStep& step) const {
  if (UsesAsyncProxy(step)) return BulkAccessesOf(step);
  if (step.act > Act::kWait) return {};
  const auto pieces = [&](Spot tile) {
    PipelineStep there = step;
    there.at = tile;
    std::vector<Piece> result;
    ForLanes(step.lanes, [&](int lane) {
      result.push_back({lane, program_.SpotOf(there, lane), IsOnMbarrier(step) ? 8 : step.size});
    });
    return result;
  };
  const Completion attached = {.mbarriers = {{step.at.block, step.mbarrier}}};
  switch (step.act) {
    case Act::kLoad:
      return {{&step, Use::kRead, pieces(step.at)}};
    case Act::kStore:
    case Act::kInit:
      return {{&step, Use::kWrite, pieces(step.at)}};
    case Act::kCopy:
      return {{&step, Use::kRead, pieces(step.from), {Completion::kCopies}},
              {&step, Use::kWrite, pieces(step.at), {Completion::kCopies}}};
    case Act::kAsyncStore:
      return {{&step, Use::kWrite, pieces(step.at), attached}};
    case Act::kAsyncReduce:
      return {{&step, Use::kAtomic, pieces(step.at), attached}};
    default:
      return {{&step, Use::kAtomic, pieces(step.at)}};
  }
}

std::vector<PipelineOracle::Access> PipelineOracle::BulkAccessesOf(const PipelineStep& step) const {
  const int lane = FirstLane(step.lanes);
  if (step.act == Act::kMma) {
    Access access = {&step, Use::kRead, {}, {Completion::kMma}};
    for (uint32_t group = 0; group < 8 && step.size != 0; ++group) {
      const auto read = [&](Spot operand) {
        access.pieces.push_back(
            {lane, {operand.block, operand.offset + group * GroupStrideOf(step.size)}, 128});
      };
      if (group / 2 == step.warp % 4) read(step.from);
      read(step.at);
    }
    return {access};
  }
  const TensorBox& box = step.box;
  const auto pieces = [&](Spot start) {
    const bool is_global = start.block == kGlobalMemory;
    const bool is_filled = !is_global && step.from.block == kGlobalMemory;
    const uint32_t count = box.rows == 0 ? 1 : is_filled ? box.rows : box.rows_inside;
    std::vector<Piece> rows;
    rows.reserve(count);
    for (uint32_t row = 0; row < count; ++row) {
      rows.push_back({lane,
                      {start.block, start.offset + row * (is_global ? box.pitch : step.size)},
                      step.size});
    }
    return rows;
  };
  const Use write = step.act == Act::kBulkCopy ? Use::kWrite : Use::kAtomic;
  std::vector<Access> accesses = {{&step, Use::kRead, pieces(step.from)}};
  if (step.at.block == kGlobalMemory) {
    accesses.front().completion.group = Completion::kBulkReads;
    accesses.push_back({&step, write, pieces(step.at), {Completion::kBulkWrites}});
  } else {
    for (const uint32_t block : program_.DestinationsOf(step)) {
      const Spot mbarrier = {block, step.mbarrier};
      accesses.front().completion.mbarriers.push_back(mbarrier);
      accesses.push_back(
          {&step, write, pieces({block, step.at.offset}), {.mbarriers = {mbarrier}}});
    }
  }
  if (box.rows != 0) {
    accesses.push_back({&step,
                        Use::kRead,
                        {{lane, kTensorMap, kTensorMapBytes}},
                        {Completion::kBulkReads, accesses.front().completion.mbarriers}});
  }
  return accesses;
}

void PipelineOracle::Check(const Access& later) {
  const PipelineStep& step = *later.step;
  std::map<int, Outlook> outlooks;
  for (const Piece& piece : later.pieces) {
    if (!outlooks.contains(piece.lane)) {
      outlooks[piece.lane] = {strict_.Before(step, piece.lane),
                              lock_step_.Before(step, piece.lane)};
    }
    const Outlook& outlook = outlooks[piece.lane];
    CheckStart(later, piece, outlook);
    for (uint32_t index = 0; index < accesses_.size(); ++index) {
      const Access& earlier = accesses_[index];
      if (earlier.use == later.use && later.use != Use::kWrite) continue;
      for (const Piece& other : earlier.pieces) {
        if (!Overlap(piece, other)) continue;
        const Verdict verdict = Judge(index, other.lane, later, outlook.strict, outlook.lock_step);
        if (verdict.without_lock_step == kNone) continue;
        Severity sure = SureSeverity(index, other, verdict);
        if (any_lanes_ && sure != kNone) {
          const Verdict merged =
              Judge(index, other.lane, later, outlook.lock_step, outlook.lock_step);
          sure = std::min(sure, merged.severity);
        }
        Note(SideOf(earlier, other.lane), SideOf(later, piece.lane), verdict, sure);
      }
    }
  }
}

PipelineOracle::Verdict PipelineOracle::Judge(uint32_t earlier, int lane, const Access& later,
                                              const Facts& strict, const Facts& lock_step) const {
  const Access& first = accesses_[earlier];
  const PipelineStep& a = *first.step;
  const PipelineStep& b = *later.step;
  const auto has_value = [](const Access& access) {
    const Act act = access.step->act;
    return access.use == Use::kWrite &&
           (act == Act::kStore || act == Act::kCopy || act == Act::kInit);
  };
  if (has_value(first) && has_value(later) && a.value == b.value) return {};

  const auto knows = [&](Facts::Kind kind) { return strict.Has(kind, earlier, lane); };
  const Facts::Kind over = first.completion.is_async() ? Facts::kComplete : Facts::kIssued;
  if (!knows(over)) {
    if (lock_step.Has(over, earlier, lane)) {
      return {IsOnMbarrier(a) || IsOnMbarrier(b) ? kNone : kWarning, kError};
    }
    // Any warp of its warpgroup may have started a wgmma.
    const bool in_flight = a.act == Act::kMma || lock_step.Has(Facts::kIssued, earlier, lane);
    const bool read_against_atomic = first.use != Use::kWrite && later.use != Use::kWrite;
    return {.severity = read_against_atomic && !in_flight ? kWarning : kError,
            .without_lock_step = kError,
            .reads_against_atomic = read_against_atomic};
  }

  if (!IsOrdinary(a) || first.use == Use::kRead) return {};
  if (a.block != b.block && !knows(Facts::kReleased)) {
    return {.severity = kError,
            .without_lock_step = kError,
            .lacks_fence = true,
            .fenced_in_lock_step = lock_step.Has(Facts::kReleased, earlier, lane)};
  }
  if (!UsesAsyncProxy(b) || knows(Facts::kFenced)) return {};
  const bool needs_barrier =
      later.use == Use::kRead && a.at.block != kGlobalMemory && !SameWarp(a, b);
  if (knows(Facts::kFencedHere) && !needs_barrier) return {};
  return {
      .severity = kWarning,
      .without_lock_step = kWarning,
      .lacks_fence = true,
      .fenced_in_lock_step = !needs_barrier && lock_step.Has(Facts::kFencedHere, earlier, lane)};
}

Severity PipelineOracle::SureSeverity(uint32_t earlier, const Piece& piece, Verdict verdict) const {
  const PipelineStep& step = *accesses_[earlier].step;
  // The search for paths through flags knows neither fences nor which lane waited for a group.
  if (has_flags_ && (verdict.lacks_fence || verdict.severity == kWarning)) return kNone;
  // It takes a multicast's read to be complete once it is issued.
  if (has_flags_ && accesses_[earlier].completion.mbarriers.size() > 1) return kNone;
  // A fence that one lane knows of counts for its warp.
  if (verdict.fenced_in_lock_step) return kNone;
  for (uint32_t index = earlier + 1; index < accesses_.size(); ++index) {
    const Access& since = accesses_[index];
    // Any warp of the warpgroup may then release the load.
    if (step.act == Act::kLoad && since.step->act == Act::kMma && SameWarp(step, *since.step)) {
      return kNone;
    }
    // Only the latest of a site's writes is asked for its fences.
    if (verdict.lacks_fence && since.step->site == step.site &&
        std::ranges::any_of(since.pieces, [&](const Piece& p) { return Overlap(p, piece); })) {
      return kNone;
    }
  }
  // The witness that is kept may not be one that is known to be in flight.
  return verdict.reads_against_atomic ? kWarning : verdict.severity;
}

void PipelineOracle::CheckStart(const Access& access, const Piece& piece, const Outlook& outlook) {
  const uint32_t target = piece.start.block;
  if (target == kGlobalMemory || outlook.strict.Has(Facts::kStarted, target, 0)) return;
  const Severity severity = outlook.lock_step.Has(Facts::kStarted, target, 0) ? kNone : kError;
  Note({kEntrySite, target, 0}, SideOf(access, piece.lane), {severity, kError},
       has_flags_ || running_[target] == 0 ? kNone : severity);
}

void PipelineOracle::CheckExit(uint32_t block) {
  std::map<std::pair<uint32_t, uint32_t>, const PipelineStep*> latest_visits;
  for (uint32_t index = accesses_.size(); index-- > 0;) {
    const Access& access = accesses_[index];
    const PipelineStep& step = *access.step;
    CheckCopyAtExit(block, index);
    for (const Piece& piece : access.pieces) {
      if (piece.start.block != block || step.block == block) continue;
      const bool is_checked =
          index >= accesses_at_exit_[block] ||
          latest_visits.try_emplace({step.block, step.warp}, &step).first->second == &step;
      if (strict_.BlockKnows(block, Facts::kIssued, index, piece.lane)) continue;
      const Severity severity =
          lock_step_.BlockKnows(block, Facts::kIssued, index, piece.lane) ? kNone : kError;
      Note({kExitSite, block, 0}, SideOf(access, piece.lane), {severity, kError},
           has_flags_ || !is_checked ? kNone : severity);
    }
  }
}

void PipelineOracle::CheckCopyAtExit(uint32_t block, uint32_t index) {
  const Access& access = accesses_[index];
  const PipelineStep& step = *access.step;
  if (!UsesAsyncProxy(step) || step.act == Act::kMma || access.use != Use::kRead ||
      access.pieces.empty() || access.pieces.front().start.block != block) {
    return;
  }
  const int lane = access.pieces.front().lane;
  if (strict_.BlockKnows(block, Facts::kComplete, index, lane)) return;
  const Severity severity =
      lock_step_.BlockKnows(block, Facts::kComplete, index, lane) ? kNone : kWarning;
  Note({kExitSite, block, 0}, SideOf(access, lane), {severity, kWarning},
       has_flags_ && !access.completion.mbarriers.empty() ? kNone : severity);
}

PipelineOracle::Side PipelineOracle::SideOf(const Access& access, int lane) {
  const PipelineStep& step = *access.step;
  return {step.site, step.block, step.warp * kLanes + (UsesAsyncProxy(step) ? 0 : lane)};
}

void PipelineOracle::Note(const Side& a, const Side& b, Verdict verdict, Severity sure) {
  const auto sites = std::minmax(std::get<0>(a), std::get<0>(b));
  Raise(races_, sites, any_lanes_ ? verdict.without_lock_step : verdict.severity);
  Raise(plain_races_, sites, sure);
  Raise(true_reports_, std::minmax(a, b), verdict.without_lock_step);
}

std::string PipelineOracle::Inventions(const EngineRun& run) const {
  const auto side_of = [](const HazardSide& side) -> Side {
    if (side.type.via() == Via::kLifetime) return {side.site, side.block, 0};
    return {side.site, side.block,
            side.thread - (side.type.is_spread() ? side.thread % kLanes : 0)};
  };
  std::ostringstream out;
  for (const Hazard& hazard : run.hazards) {
    const Side a = side_of(hazard.first);
    const Side b = side_of(hazard.second);
    if (hazard.kind != HazardKind::kUndecided &&
        SeverityOf(hazard.kind) <= Lookup(true_reports_, std::minmax(a, b))) {
      continue;
    }
    out << "invented kind " << static_cast<int>(hazard.kind);
    for (const HazardSide& side : {hazard.first, hazard.second}) {
      out << ", site " << side.site << " block " << side.block << " thread " << side.thread;
    }
    out << "\n";
  }
  return out.str();
}

std::string PipelineOracle::Differences(const EngineRun& run) const {
  Severities found;
  for (const Hazard& hazard : run.hazards) {
    Raise(found, std::minmax(hazard.first.site, hazard.second.site), SeverityOf(hazard.kind));
  }
  Severities all = races_;
  all.insert(found.begin(), found.end());
  std::ostringstream out;
  for (const auto& [sites, any] : all) {
    const Severity severity = Lookup(found, sites);
    if (severity >= Lookup(plain_races_, sites) && severity <= Lookup(races_, sites)) continue;
    out << "sites " << sites.first << " and " << sites.second << " have severity "
        << static_cast<int>(severity) << ", not " << static_cast<int>(Lookup(races_, sites))
        << "\n";
  }
  return out.str();
}

}  // namespace warpsan
