#include "tests/engine/pipeline_schedule.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "shadow/trace/record.h"

namespace warpsan {
namespace {

// The act that waits on it, a block, and a number that tells it from the others there.
using Meeting = std::tuple<Act, uint32_t, uint32_t>;

// `groups` is how many groups of wgmma the warp has committed.
Meeting MmaMeeting(const PipelineStep& step, uint32_t groups) {
  return {Act::kEndMmaWait, step.block, groups * kMaxWarps + step.warp / 4};
}

std::vector<Meeting> Posts(const PipelineProgram& program, const PipelineStep& step,
                           uint32_t groups) {
  std::vector<Meeting> meetings;
  if (step.act == Act::kArrive || step.act == Act::kArriveOnCopies) {
    ForLanes(step.lanes, [&](int lane) {
      meetings.emplace_back(Act::kWait, program.SpotOf(step, lane).block, step.at.offset);
    });
  } else if (step.act >= Act::kAsyncStore && step.act <= Act::kBulkReduce) {
    for (const uint32_t block : program.DestinationsOf(step)) {
      meetings.emplace_back(Act::kWait, block, step.mbarrier);
    }
  }
  if (step.act == Act::kMma) meetings.push_back(MmaMeeting(step, groups));
  if (step.act == Act::kSignal) meetings.emplace_back(Act::kObserve, 0, step.at.offset);
  if (step.act == Act::kReachBarrier || step.act == Act::kExit) {
    meetings.emplace_back(Act::kPassBarrier, step.block, 0);
  }
  if (step.act == Act::kClusterArrive || step.act == Act::kExit) {
    meetings.emplace_back(Act::kClusterWait, program.Peer(step.block, 0), 0);
  }
  if (step.after.arrivals != 0) {
    meetings.emplace_back(Act::kPassNamedBarrier, step.block, FirstLane(step.after.arrivals));
  }
  return meetings;
}

Meeting Awaits(const PipelineProgram& program, const PipelineStep& step, uint32_t groups) {
  switch (step.act) {
    case Act::kWait:
      return {step.act, step.block, step.at.offset};
    case Act::kObserve:
      return {step.act, 0, step.at.offset};
    case Act::kClusterWait:
      return {step.act, program.Peer(step.block, 0), 0};
    case Act::kEndMmaWait:
      return MmaMeeting(step, groups - step.count);
    default:
      return {step.act, step.block, step.count};
  }
}

}  // namespace

std::vector<PipelineStep> Interleave(const PipelineProgram& program, std::mt19937& random) {
  const std::vector<PipelineStep>& steps = program.steps;
  const uint32_t warps = program.blocks() * program.warps;
  std::vector<std::vector<uint32_t>> of_warp(warps);
  std::vector<uint32_t> groups(warps);
  std::vector<std::set<uint32_t>> needs(steps.size());
  std::map<Meeting, std::set<uint32_t>> posted;
  for (uint32_t index = 0; index < steps.size(); ++index) {
    const PipelineStep& step = steps[index];
    const uint32_t warp = step.block * program.warps + step.warp;
    of_warp[warp].push_back(index);
    needs[index] = posted[Awaits(program, step, groups[warp])];
    for (const Meeting& meeting : Posts(program, step, groups[warp] + 1)) {
      posted[meeting].insert(index);
    }
    if (step.act == Act::kMma) groups[warp] += step.count;
  }

  std::vector<PipelineStep> order;
  std::vector<bool> done(steps.size());
  std::vector<uint32_t> next(warps);
  const uint32_t longest_run = 1U << random() % 6;
  while (order.size() < steps.size()) {
    const uint32_t warp = random() % warps;
    for (uint32_t run = 1 + random() % longest_run; run > 0; --run) {
      if (next[warp] == of_warp[warp].size()) break;
      const uint32_t index = of_warp[warp][next[warp]];
      if (!std::ranges::all_of(needs[index], [&](uint32_t need) { return done[need]; })) break;
      done[index] = true;
      ++next[warp];
      order.push_back(steps[index]);
      // The engine takes a flag to be read as late as the next record.
      if (steps[index].act == Act::kObserve) ++run;
    }
  }
  return order;
}

}  // namespace warpsan
