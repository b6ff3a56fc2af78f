#include "tests/engine/pipeline_causality.h"

#include <algorithm>
#include <bit>

namespace warpsan {
namespace {

constexpr uint32_t kWarpgroupWarps = 4;

void Unite(std::vector<LaneMask>& into, const std::vector<LaneMask>& from) {
  into.resize(std::max(into.size(), from.size()));
  for (size_t i = 0; i < from.size(); ++i) into[i] |= from[i];
}

}  // namespace

bool Facts::Has(Kind kind, uint32_t access, int lane) const {
  return access < lanes_[kind].size() && HasLane(lanes_[kind][access], lane);
}

void Facts::Add(Kind kind, uint32_t access, LaneMask lanes) {
  lanes_[kind].resize(std::max<size_t>(lanes_[kind].size(), access + 1));
  lanes_[kind][access] |= lanes;
}

void Facts::Add(const Facts& other) {
  for (size_t kind = 0; kind < lanes_.size(); ++kind) Unite(lanes_[kind], other.lanes_[kind]);
}

void Facts::Promote(Kind from, Kind to) { Unite(lanes_[to], lanes_[from]); }

Facts Facts::Passed(bool releases) const {
  Facts passed = *this;
  if (releases) passed.Promote(kIssued, kReleased);
  passed.Promote(kFencedHere, kFenced);
  passed.lanes_[kFencedHere].clear();
  return passed;
}

void PipelineCausality::Clock::Add(const Clock& other) {
  now.Add(other.now);
  at_fence.Add(other.at_fence);
}

PipelineCausality::PipelineCausality(const PipelineProgram& program, Lanes lanes)
    : program_(program), lanes_(lanes), threads_(program.blocks() * ThreadsIn(kBlock)) {
  clocks_.resize(ClockIndex(threads_.size()));
  for (uint32_t thread = 0; thread < threads_.size(); ++thread) {
    ClockOf(thread).now.Add(Facts::kStarted, thread / ThreadsIn(kBlock), 1);
  }
}

uint32_t PipelineCausality::ThreadsIn(Scope scope) const {
  return (scope == kCluster ? program_.ranks() : 1) * program_.warps * kLanes;
}

uint32_t PipelineCausality::ThreadOf(const PipelineStep& step, int lane) const {
  return (step.block * program_.warps + step.warp) * kLanes + lane;
}

Facts PipelineCausality::Before(const PipelineStep& step, int lane) const {
  Facts facts;
  ForLanes(step.act == Act::kMma ? kAllLanes : LaneBit(lane),
           [&](int each) { facts.Add(clocks_[ClockIndex(ThreadOf(step, each))].now); });
  return facts;
}

bool PipelineCausality::BlockKnows(uint32_t block, Facts::Kind kind, uint32_t access,
                                   int lane) const {
  for (uint32_t i = 0; i < ThreadsIn(kBlock); ++i) {
    const Clock& clock = clocks_[ClockIndex(block * ThreadsIn(kBlock) + i)];
    if (clock.now.Has(kind, access, lane)) return true;
  }
  return false;
}

void PipelineCausality::Issue(const PipelineStep& step, uint32_t access,
                              const Completion& completion) {
  ForLanes(step.lanes, [&](int lane) {
    const uint32_t thread = ThreadOf(step, lane);
    ClockOf(thread).now.Add(Facts::kIssued, access, LaneBit(lane));
    for (const Spot& spot : completion.mbarriers) {
      PhaseOf(step, spot).now.Add(Facts::kComplete, access, LaneBit(lane));
      if (spot.block != step.block) PhaseOf(step, spot).Add(Message(thread, false));
    }
    // Lane 0 stands for its warp's part of a wgmma.
    if (completion.group != Completion::kNone && (step.act != Act::kMma || lane == 0)) {
      grouped_.push_back(
          {access, thread, completion.group, threads_[thread].commits[completion.group].size()});
    }
  });
}

PipelineCausality::Clock PipelineCausality::Message(uint32_t thread, bool releases) {
  return {ClockOf(thread).now.Passed(releases), ClockOf(thread).at_fence};
}

void PipelineCausality::Synchronize(const PipelineStep& step) {
  if (step.act == Act::kSyncWarp) {
    Clock all;
    ForLanes(step.lanes, [&](int lane) { all.Add(ClockOf(ThreadOf(step, lane))); });
    ForLanes(step.lanes, [&](int lane) { ClockOf(ThreadOf(step, lane)) = all; });
  }
  ForLanes(step.lanes, [&](int lane) { Apply(step, lane); });
  ForLanes(step.lanes, [&](int lane) { Execute(step, ThreadOf(step, lane)); });
  if (lanes_ != Lanes::kMerged) return;
  ForLanes(~step.lanes, [&](int lane) { ProlongEffects(ThreadOf(step, lane)); });
}

void PipelineCausality::Apply(const PipelineStep& step, int lane) {
  const uint32_t thread = ThreadOf(step, lane);
  Clock& clock = ClockOf(thread);
  switch (step.act) {
    case Act::kMma:
      Commit(thread, Completion::kMma, step.count);
      break;
    case Act::kArriveOnCopies:
      for (const Grouped& copy : grouped_) {
        if (!SharesOperations(copy.thread, thread) || copy.group != Completion::kCopies) continue;
        PhaseOf(step, step.at)
            .now.Add(Facts::kComplete, copy.access, LaneBit(copy.thread % kLanes));
      }
      [[fallthrough]];
    case Act::kArrive:
      PhaseOf(step, program_.SpotOf(step, lane)).Add(Message(thread, true));
      break;
    case Act::kWait:
      for (int phase = 0; phase <= step.phases.at(program_.RankOf(step.at.block)); ++phase)
        clock.Add(mbarriers_[{step.at, phase}]);
      break;
    case Act::kSignal:
      flags_[step.at].Add(clock.at_fence.Passed(true));
      break;
    case Act::kObserve:
      clock.now.Add(flags_[step.at]);
      break;
    case Act::kCommitCopies:
      Commit(thread, Completion::kCopies, 1);
      break;
    case Act::kWaitForCopies:
      WaitForGroups(thread, Completion::kCopies, step.count);
      break;
    case Act::kWaitForBulk:
      WaitForGroups(thread, Completion::kBulkWrites, step.count);
      [[fallthrough]];
    case Act::kWaitForBulkReads:
      WaitForGroups(thread, Completion::kBulkReads, step.count);
      break;
    case Act::kEndMmaWait:
      WaitForGroups(thread, Completion::kMma, step.count);
      break;
    case Act::kReachBarrier:
      Arrive(kBlock, thread);
      break;
    case Act::kPassBarrier:
      Pass(kBlock, thread);
      break;
    case Act::kPassNamedBarrier:
      clock.Add(named_barriers_[{step.block, step.count}]);
      break;
    case Act::kClusterArrive:
      Arrive(kCluster, thread);
      break;
    case Act::kClusterWait:
      Pass(kCluster, thread);
      break;
    case Act::kExit:
      for (const Scope scope : {kBlock, kCluster}) {
        exits_[scope][{thread / ThreadsIn(scope), threads_[thread].arrivals[scope]}].Add(
            Message(thread, scope == kCluster));
      }
      break;
    default:
      break;
  }
}

void PipelineCausality::Execute(const PipelineStep& step, uint32_t thread) {
  threads_[thread].after_last_step = step.after;
  FenceAndArrive(thread, step.after);
  Commit(thread, Completion::kBulkReads, step.after.commits);
  Commit(thread, Completion::kBulkWrites, step.after.commits);
}

void PipelineCausality::FenceAndArrive(uint32_t thread, Effects effects) {
  Clock& clock = ClockOf(thread);
  if (effects.device_release) {
    clock.now.Promote(Facts::kIssued, Facts::kReleased);
    clock.at_fence.Add(clock.now);
  }
  if (effects.proxy_fence) clock.now.Promote(Facts::kIssued, Facts::kFencedHere);
  if (effects.arrivals != 0) {
    const uint32_t block = thread / ThreadsIn(kBlock);
    named_barriers_[{block, std::countr_zero(effects.arrivals)}].Add(Message(thread, true));
  }
}

void PipelineCausality::Commit(uint32_t thread, Completion::Group group, uint32_t count) {
  for (; count > 0; --count) threads_[thread].commits[group].push_back(grouped_.size());
}

// Its fences, arrivals and bulk commits since its last step happen now.
void PipelineCausality::ProlongEffects(uint32_t thread) {
  const Effects effects = threads_[thread].after_last_step;
  if (!effects.any()) return;
  FenceAndArrive(thread, effects);
  for (const Completion::Group group : {Completion::kBulkReads, Completion::kBulkWrites}) {
    std::fill_n(threads_[thread].commits[group].rbegin(), effects.commits, grouped_.size());
  }
}

bool PipelineCausality::SharesOperations(uint32_t a, uint32_t b) const {
  return lanes_ == Lanes::kMerged ? a / kLanes == b / kLanes : a == b;
}

void PipelineCausality::WaitForGroups(uint32_t thread, Completion::Group group, uint32_t left) {
  const auto warpgroup = [&](uint32_t of) {
    return std::pair(of / ThreadsIn(kBlock), of % ThreadsIn(kBlock) / kLanes / kWarpgroupWarps);
  };
  const std::vector<size_t>& commits = threads_[thread].commits[group];
  if (commits.size() <= left) return;
  const size_t complete = commits.size() - left;
  for (size_t index = 0; index < grouped_.size(); ++index) {
    const Grouped& each = grouped_[index];
    if (each.group != group) continue;
    if (group == Completion::kMma
            ? each.number < complete && warpgroup(each.thread) == warpgroup(thread)
            : index < commits[complete - 1] && SharesOperations(each.thread, thread)) {
      ClockOf(thread).now.Add(Facts::kComplete, each.access, LaneBit(each.thread % kLanes));
    }
  }
}

void PipelineCausality::Arrive(Scope scope, uint32_t thread) {
  const uint32_t phase = threads_[thread].arrivals[scope]++;
  phases_[scope][{thread / ThreadsIn(scope), phase}].Add(Message(thread, false));
}

void PipelineCausality::Pass(Scope scope, uint32_t thread) {
  const std::pair key(thread / ThreadsIn(scope), threads_[thread].arrivals[scope] - 1);
  ClockOf(thread).Add(phases_[scope][key]);
  ClockOf(thread).Add(exits_[scope][key]);
}

}  // namespace warpsan
