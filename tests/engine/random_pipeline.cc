#include "tests/engine/random_pipeline.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <utility>

#include "tests/engine/pipeline_schedule.h"
#include "tests/engine/pipeline_writer.h"

namespace warpsan {
namespace {

using enum Act;
using Statements = std::vector<Statement>;

bool IsClusterBarrier(const Statement& statement) {
  return !statement.empty() &&
         (statement.front().act == kClusterArrive || statement.front().act == kClusterWait);
}

// All lanes of all its warps have to take part.
bool IsCollective(const Statement& statement) {
  const Act act = statement.back().act;
  return act == kMma || act == kEndMmaWait || (act >= kReachBarrier && act <= kClusterWait) ||
         statement.back().after.arrivals != 0;
}

class Generator {
 public:
  Generator(uint32_t seed, const PipelineShape& shape) : dice_(seed), shape_(shape) {}

  PipelineProgram Generate() && {
    program_.clusters = dice_.Percent(shape_.flags ? 60 : 15) ? 2 : 1;
    program_.cluster_x = dice_.Pick({1U, 1U, 2U, 2U, 3U});
    program_.cluster_y = program_.cluster_x < 3 && dice_.Percent(25) ? 2 : 1;
    program_.warps = dice_.Pick({1U, 2U, 3U, 4U, 5U, program_.blocks() <= 2 ? 8U : 2U});
    slip_percent_ = shape_.sound ? 0 : dice_.Pick({2U, 5U, 15U});
    for (uint32_t warp = 0; warp < program_.blocks() * program_.warps; ++warp) {
      warps_.push_back({.leader = LaneBit(dice_.Pick({0, 0, 7, 31}))});
    }

    const Statements statements = WriteKernel();
    const uint32_t early_exit = Slips() || Slips() ? dice_.Below(statements.size()) : ~0U;
    values_repeat_ = dice_.Percent(20);
    // The engine takes any unrecorded step to lie before a first record that is an access.
    ForEachWarp([&](uint32_t block, uint32_t warp) { Take({.block = block, .warp = warp}); });
    // A flag that the launch never sets leaves races undecided, as something outside may have.
    for (uint32_t flag = 0; shape_.flags && flag < kFlags; ++flag) {
      Take({.act = kSignal, .lanes = kLeader, .at = {kGlobalMemory, kFirstFlag + 4 * flag}});
    }
    bool in_cluster_barrier = false;
    for (uint32_t index = 0; index < statements.size(); ++index) {
      if (index == early_exit && (shape_.any_lanes || !in_cluster_barrier)) ExitEarly();
      in_cluster_barrier ^= IsClusterBarrier(statements[index]);
      for (const PipelineStep& step : statements[index]) Take(step);
    }
    ForEachWarp([&](uint32_t block, uint32_t warp) { Take({kExit, block, warp}); });
    NumberSites();
    program_.steps = Interleave(program_, dice_.random());
    return std::move(program_);
  }

 private:
  struct Warp {
    LaneMask leader;
    LaneMask running = kAllLanes;
    size_t last_step = 0;
  };

  bool Slips() { return dice_.Percent(slip_percent_); }

  template <typename Visit>
  void ForEachWarp(Visit visit) {
    for (uint32_t i = 0; i < warps_.size(); ++i) visit(i / program_.warps, i % program_.warps);
  }

  LaneMask SomeLanes() {
    const auto lane = static_cast<int>(dice_.Below(kLanes));
    const auto bits = static_cast<LaneMask>(dice_.random()());
    return LaneBit(lane) | dice_.Pick({0U, LanesBelow(lane), bits, std::rotl(0xFFFFU, lane)});
  }

  Statements WriteKernel() {
    std::vector<Statements> bodies(1 + dice_.Below(kMaxPipelines));
    Statements kernel;
    Statements ending;
    for (uint32_t number = 0; number < bodies.size(); ++number) {
      WrittenPipeline pipeline = WritePipeline(program_, number, shape_.flags, dice_);
      if (number == 0) {
        kernel = Spoiled(std::move(pipeline.before));
        ending = Spoiled(std::move(pipeline.after));
      }
      for (uint32_t turns = 1 + dice_.Below(3); turns > 0; --turns) {
        std::ranges::copy(Spoiled(pipeline.turn), std::back_inserter(bodies[number]));
      }
      std::ranges::reverse(bodies[number]);
    }
    while (!bodies.empty()) {
      const auto body = bodies.begin() + dice_.Below(bodies.size());
      for (uint32_t run = 1 + dice_.Below(8); run > 0 && !body->empty(); --run) {
        kernel.push_back(std::move(body->back()));
        body->pop_back();
      }
      if (body->empty()) bodies.erase(body);
    }
    std::ranges::move(ending, std::back_inserter(kernel));
    return kernel;
  }

  Statements Spoiled(Statements statements) {
    for (size_t i = 0; i < statements.size(); ++i) {
      Statement& statement = statements[i];
      if (statement.empty()) continue;
      if (shape_.any_lanes && !IsCollective(statement) && dice_.Percent(15)) Scatter(statement);
      if (!Slips()) continue;
      if (dice_.Percent(30)) {
        if (i > 0 && !(IsClusterBarrier(statement) && IsClusterBarrier(statements[i - 1]))) {
          std::swap(statement, statements[i - 1]);
        }
      } else if (statement.front().act == kClusterArrive) {
        statement.clear();
        statements[i + 1].clear();
      } else if (statement.front().act != kClusterWait) {
        Weaken(statement);
      }
    }
    return statements;
  }

  void Scatter(Statement& statement) {
    const LaneMask lanes = SomeLanes();
    for (PipelineStep& step : statement) {
      if (step.act == kBulkCopy || step.act == kBulkReduce) {
        step.company = lanes;
      } else if (step.act != kInit) {
        step.lanes = lanes;
        step.to_each_rank = step.act == kArrive && dice_.Percent(50);
      }
    }
  }

  void Weaken(Statement& statement) {
    const PipelineStep some = statement[dice_.Below(statement.size())];
    const bool waits_for_groups = some.act >= kWaitForCopies && some.act <= kEndMmaWait;
    const bool lanes_may_part = !IsCollective(statement) && some.act != kSyncWarp &&
                                some.act != kCommitCopies && some.act != kWaitForCopies &&
                                some.act != kArriveOnCopies;
    if (some.act == kWaitForBulk && dice_.Percent(70)) {
      for (PipelineStep& step : statement) step.act = kWaitForBulkReads;
    } else if (waits_for_groups && dice_.Percent(50)) {
      for (PipelineStep& step : statement) ++step.count;
    } else if (lanes_may_part && dice_.Percent(30)) {
      for (PipelineStep& step : statement) step.lanes = kLeader;
    } else if ((!IsCollective(statement) || waits_for_groups) && dice_.Percent(30)) {
      std::erase_if(statement, [&](const PipelineStep& step) { return step.warp == some.warp; });
    } else {
      statement.clear();
    }
  }

  void ExitEarly() {
    const uint32_t block = dice_.Below(program_.blocks());
    for (uint32_t warp = 0; warp < program_.warps; ++warp) {
      // A warpgroup stays whole.
      const bool may_part = warp >= program_.warps / 4 * 4;
      if (may_part && dice_.Percent(30)) continue;
      const bool in_part = may_part && shape_.any_lanes && dice_.Percent(50);
      Take({kExit, block, warp, in_part ? SomeLanes() : kAllLanes});
    }
  }

  void Take(PipelineStep step) {
    Warp& warp = warps_[step.block * program_.warps + step.warp];
    step.lanes = (step.lanes == kLeader ? warp.leader : step.lanes) & warp.running;
    step.company &= warp.running;
    if (step.lanes == 0) return;
    // A fence counts at each lane's next record, so it would part the leader from the rest.
    if (!shape_.any_lanes && step.lanes != kAllLanes &&
        program_.steps[warp.last_step].after.any()) {
      Take({.block = step.block, .warp = step.warp});
    }
    if (step.act == kExit) warp.running &= ~step.lanes;
    if (step.act == kStore || step.act == kCopy) {
      step.value = values_repeat_ ? step.site : program_.steps.size();
    }
    if (step.act == kNothing && step.after.any() && dice_.Percent(70) &&
        CanFollowUnrecorded(step, program_.steps[warp.last_step])) {
      program_.steps[warp.last_step].after.Add(step.after);
      return;
    }
    warp.last_step = program_.steps.size();
    program_.steps.push_back(step);
  }

  // Unrecorded steps between two records count in one order: threadfence, proxy fence, arrival.
  static bool CanFollowUnrecorded(const PipelineStep& step, const PipelineStep& last) {
    return last.lanes == step.lanes && last.company == 0 && last.act != kObserve &&
           (last.act < kStartMmaWait || last.act == kNothing) && last.after.arrivals == 0 &&
           last.after.commits == 0 && !(last.after.proxy_fence && step.after.device_release);
  }

  void NumberSites() {
    std::map<std::tuple<uint32_t, Act, uint32_t>, uint32_t> sites;
    for (PipelineStep& step : program_.steps) {
      const std::tuple key(step.site, step.act, step.after.Pack());
      step.site = step.act == kExit
                      ? kExitSite
                      : sites.try_emplace(key, kExitSite + 1 + sites.size()).first->second;
    }
  }

  Dice dice_;
  PipelineShape shape_;
  uint32_t slip_percent_ = 0;
  bool values_repeat_ = false;
  std::vector<Warp> warps_;
  PipelineProgram program_;
};

}  // namespace

PipelineProgram RandomPipeline(uint32_t seed, const PipelineShape& shape) {
  return Generator(seed, shape).Generate();
}

}  // namespace warpsan
