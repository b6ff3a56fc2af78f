#include "tests/engine/mbarrier_machine.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace warpsan {
namespace {

class Machine {
 public:
  Machine(const PipelineProgram& launch, const std::vector<PipelineStep>& steps, Dice& dice)
      : launch_(launch), dice_(dice), warps_(launch.blocks() * launch.warps) {
    for (const PipelineStep& step : steps)
      warps_[step.block * launch.warps + step.warp].steps.push_back(step);
  }

  std::vector<PipelineStep> Run() && {
    const uint32_t landing_percent = dice_.Pick({2U, 20U, 60U});
    for (;;) {
      std::vector<Warp*> ready;
      for (Warp& warp : warps_) {
        if (!warp.steps.empty() && CanRun(warp)) ready.push_back(&warp);
      }
      if (!copies_.empty() && (ready.empty() || dice_.Percent(landing_percent))) {
        Land();
      } else if (!ready.empty()) {
        Warp& warp = *ready[dice_.Below(ready.size())];
        for (uint32_t run = 1 + dice_.Below(6); run > 0 && !warp.steps.empty() && CanRun(warp);
             --run)
          Execute(warp);
      } else if (!GiveUpAWait()) {
        return std::move(ran_);
      }
    }
  }

 private:
  struct Warp {
    std::deque<PipelineStep> steps;
    uint32_t cluster_arrivals = 0;
    uint32_t mma_groups = 0;
  };
  struct Mbarrier {
    int64_t count = 0;
    int64_t pending = 0;
    int64_t bytes = 0;
    int phase = 0;
  };
  struct Copy {
    size_t step;
    Spot mbarrier;
  };

  bool CanRun(const Warp& warp) {
    const PipelineStep& step = warp.steps.front();
    if (step.act == Act::kWait)
      return mbarriers_[step.at].phase % 2 != static_cast<int>(step.amount);
    if (step.act == Act::kClusterWait) {
      return std::ranges::all_of(warps_, [&](const Warp& other) {
        return other.cluster_arrivals >= warp.cluster_arrivals;
      });
    }
    if (step.act != Act::kEndMmaWait) return true;
    const auto first = warps_.begin() + step.block * launch_.warps + step.warp / 4 * 4;
    return std::all_of(first, first + 4, [&](const Warp& other) {
      return other.mma_groups + step.count >= warp.mma_groups;
    });
  }

  void Execute(Warp& warp) {
    PipelineStep& step = ran_.emplace_back(warp.steps.front());
    warp.steps.pop_front();
    if (step.act == Act::kClusterArrive) ++warp.cluster_arrivals;
    if (step.act == Act::kMma) warp.mma_groups += step.count;
    if (step.act == Act::kInit) mbarriers_[step.at] = {step.amount, step.amount};
    if (step.act == Act::kWait) step.phases.fill(mbarriers_[step.at].phase - 1);
    if (step.act == Act::kArrive) {
      const bool expects = step.action == MbarrierAction::kArriveAndExpect;
      ForLanes(step.lanes, [&](int lane) {
        Count(step, launch_.SpotOf(step, lane), 1, expects ? step.amount : 0);
      });
    }
    if (step.act == Act::kBulkCopy && step.at.block != kGlobalMemory) {
      for (const uint32_t block : launch_.DestinationsOf(step))
        copies_.push_back({ran_.size() - 1, {block, step.mbarrier}});
    }
  }

  // The copies of one mbarrier land in their order.
  void Land() {
    const Spot mbarrier = copies_[dice_.Below(copies_.size())].mbarrier;
    const auto copy = std::ranges::find(copies_, mbarrier, &Copy::mbarrier);
    PipelineStep& step = ran_[copy->step];
    Count(step, mbarrier, 0, -int64_t{step.size * std::max(step.box.rows, 1U)});
    copies_.erase(copy);
  }

  void Count(PipelineStep& step, Spot spot, int arrivals, int64_t bytes) {
    Mbarrier& mbarrier = mbarriers_[spot];
    step.phases.at(launch_.RankOf(spot.block)) = mbarrier.phase;
    mbarrier.pending -= arrivals;
    mbarrier.bytes += bytes;
    if (mbarrier.pending != 0 || mbarrier.bytes != 0) return;
    mbarrier.pending = mbarrier.count;
    ++mbarrier.phase;
  }

  bool GiveUpAWait() {
    const auto stuck = std::ranges::find_if(warps_, [](const Warp& warp) {
      return !warp.steps.empty() && warp.steps.front().act == Act::kWait;
    });
    if (stuck != warps_.end()) stuck->steps.pop_front();
    return stuck != warps_.end();
  }

  const PipelineProgram& launch_;
  Dice& dice_;
  std::vector<Warp> warps_;
  std::map<Spot, Mbarrier> mbarriers_;
  std::vector<Copy> copies_;
  std::vector<PipelineStep> ran_;
};

}  // namespace

std::vector<PipelineStep> RunOnMbarriers(const PipelineProgram& launch,
                                         const std::vector<PipelineStep>& steps, Dice& dice) {
  return Machine(launch, steps, dice).Run();
}

bool HasOrderlyPhases(const PipelineProgram& program) {
  std::map<Spot, uint32_t> counts;
  std::map<std::pair<Spot, int>, uint32_t> arrivals;
  for (const PipelineStep& step : program.steps) {
    if (step.act == Act::kInit) counts[step.at] = step.amount;
    if (step.act != Act::kArrive) continue;
    uint32_t& so_far = arrivals[{step.at, step.phases.at(program.RankOf(step.at.block))}];
    so_far += CountLanes(step.lanes);
    if (so_far > counts[step.at]) return false;
  }
  return true;
}

}  // namespace warpsan
