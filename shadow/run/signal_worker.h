// Analyses the blocks of launches that track signals. A block may have to wait at the SignalGate
// for others, so a worker owns a fixed share of the segments and turns to whichever can go on. The
// segment with the earliest pending signal always can.

#ifndef WARPSAN_SHADOW_RUN_SIGNAL_WORKER_H_
#define WARPSAN_SHADOW_RUN_SIGNAL_WORKER_H_

#include <cstdint>

#include "shadow/check/check_view.h"
#include "shadow/run/pass.h"
#include "shadow/run/task_runner.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/segment.h"

namespace warpsan {

// All methods are collective.
template <Variant kVariant>
class SignalWorker {
 public:
  // All `workers` run at once.
  WARPSAN_HD SignalWorker(const Pass& pass, uint32_t id, uint32_t workers)
      : pass_(pass), runner_(pass, id), first_(id), workers_(workers) {}

  // Returns when its segments are done, when any worker lacks room, or after a long wait.
  WARPSAN_HD void Run() {
    Outcome outcome = Outcome::kWaiting;
    for (uint32_t idle = 0; outcome == Outcome::kWaiting && idle < kMaxIdleRounds; ++idle) {
      outcome = RunReadySegments();
      if (outcome != Outcome::kWaiting) break;
      const uint32_t before = settled_;
      settled_ = pass_.signals.gate.Advance(kVariant, least_need_);
      if (settled_ != before) idle = 0;
      if (settled_ >= least_need_) continue;
      if (OnceForAll([&]() -> int { return LoadFresh(&pass_.status->stalled); }) != 0) break;
      Pause(least_need_ - settled_ < kNearRecords ? kShortNap : kLongNap);
    }
    runner_.Report(outcome);
  }

 private:
  // The host starts another pass for those that gave up.
  static constexpr uint32_t kMaxIdleRounds = 1 << 20;
  // Thousands of workers wait on the same words, so only those whose turn is near look often.
  static constexpr uint32_t kNearRecords = 1024;
  static constexpr uint32_t kShortNap = 100;
  static constexpr uint32_t kLongNap = 2000;

  // One sweep over its segments. Sets least_need_ if some are left waiting.
  WARPSAN_HD Outcome RunReadySegments() {
    const uint32_t segments = pass_.batch.status->segments;
    least_need_ = SegmentTask::kDone;
    for (uint32_t start = first_; start < segments; start += kLanes * workers_) {
      PerLane<uint32_t> needs;
      const LaneMask open = LanesWhere(kAllLanes, [&](int lane) {
        const uint32_t index = start + lane * workers_;
        needs[lane] = index < segments && pass_.tasks[index].IsFor(kVariant)
                          ? pass_.tasks[index].needs
                          : SegmentTask::kDone;
        return needs[lane] != SegmentTask::kDone;
      });
      if (open == 0 && start == first_) first_ += kLanes * workers_;
      LaneMask ready = LanesWhere(open, [&](int lane) { return needs[lane] <= settled_; });
      for (; ready != 0; ready = WithoutFirstLane(ready)) {
        SegmentTask& task = pass_.tasks[start + FirstLane(ready) * workers_];
        const Outcome outcome = runner_.Run(task);
        if (outcome != Outcome::kDone && outcome != Outcome::kWaiting) return outcome;
        ForLanes(LaneBit(FirstLane(ready)), [&](int lane) { needs[lane] = task.needs; });
      }
      const uint32_t least = LeastOf(open, needs);
      if (least < least_need_) least_need_ = least;
    }
    return least_need_ == SegmentTask::kDone ? Outcome::kDone : Outcome::kWaiting;
  }

  const Pass& pass_;
  TaskRunner<kVariant> runner_;
  uint32_t first_;  // Its segments before this one are done.
  uint32_t workers_;
  uint32_t settled_ = 0;
  uint32_t least_need_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_SIGNAL_WORKER_H_
