// Analyses the blocks of launches that track signals. A block may have to wait at the SignalGate
// for others, so a worker owns a fixed share of the segments and turns to whichever can go on. The
// segment with the earliest pending signal always can.

#ifndef WARPSAN_SHADOW_SIGNAL_WORKER_H_
#define WARPSAN_SHADOW_SIGNAL_WORKER_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/lanes.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"
#include "shadow/segment_runner.h"

namespace warpsan {

// All methods are uniform.
class SignalWorker {
 public:
  // All `workers` run at once.
  WARPSAN_HD SignalWorker(const Pass& pass, uint32_t id, uint32_t workers)
      : pass_(pass), runner_(pass, id), first_(id), workers_(workers) {}

  // Returns when its segments are done, when any worker lacks room, or after a long wait.
  WARPSAN_HD void Run() {
    if (pass_.status->too_many_open_blocks) return;
    Outcome outcome = Outcome::kWaiting;
    for (uint32_t idle = 0; outcome == Outcome::kWaiting && idle < kMaxIdleRounds; ++idle) {
      outcome = RunReadySegments();
      if (outcome != Outcome::kWaiting) break;
      const uint32_t before = settled_;
      settled_ = pass_.gate.Advance(least_need_);
      if (settled_ != before) idle = 0;
      if (settled_ >= least_need_) continue;
      if (OnceForAll([&]() -> int { return LoadFresh(&pass_.status->stalled); }) != 0) break;
      Pause(least_need_ - settled_ < kNearRecords ? kShortNap : kLongNap);
    }
    runner_.Report(outcome, progressed_);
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
    const uint32_t segments = pass_.batch_status->segments;
    least_need_ = kSegmentDone;
    for (uint32_t start = first_; start < segments; start += kLanes * workers_) {
      PerLane<uint32_t> needs;
      const LaneMask open = LanesWhere(kAllLanes, [&](int lane) {
        const uint32_t index = start + lane * workers_;
        needs[lane] = index < segments ? pass_.signal_segments[index].needs : kSegmentDone;
        return needs[lane] != kSegmentDone;
      });
      if (open == 0 && start == first_) first_ += kLanes * workers_;
      LaneMask ready = LanesWhere(open, [&](int lane) { return needs[lane] <= settled_; });
      for (; ready != 0; ready = WithoutFirstLane(ready)) {
        SignalSegment& entry = pass_.signal_segments[start + FirstLane(ready) * workers_];
        const Outcome outcome = RunSegment(entry);
        if (outcome != Outcome::kDone && outcome != Outcome::kWaiting) return outcome;
        ForLanes(LaneBit(FirstLane(ready)), [&](int lane) { needs[lane] = entry.needs; });
      }
      const uint32_t least = LeastOf(open, needs);
      if (least < least_need_) least_need_ = least;
    }
    return least_need_ == kSegmentDone ? Outcome::kDone : Outcome::kWaiting;
  }

  WARPSAN_HD Outcome RunSegment(SignalSegment& entry) {
    Segment segment(pass_, entry.position);
    Node state = entry.state;
    // The host may have given the launch up after a stall.
    LaunchState* launch = pass_.LaunchAt(segment.position());
    Outcome outcome = Outcome::kDone;
    if (launch != nullptr) {
      outcome = launch->protocols.pipelined()
                    ? runner_.Run<Tracking::kPipelines>(*launch, segment, state)
                    : runner_.Run<Tracking::kSignals>(*launch, segment, state);
    }
    // Nobody must wait for records that are passed over.
    for (; outcome == Outcome::kDone && !segment.at_end(); segment.Next()) {
      pass_.gate.Settle(segment.index_in_batch());
    }
    progressed_ |= segment.position() != entry.position;
    const uint32_t needs = outcome == Outcome::kDone      ? kSegmentDone
                           : outcome == Outcome::kWaiting ? runner_.needs()
                                                          : 0;
    Once([&] { entry = {segment.position(), needs, state}; });
    return outcome;
  }

  const Pass& pass_;
  SegmentRunner runner_;
  uint32_t first_;  // Its segments before this one are done.
  uint32_t workers_;
  uint32_t settled_ = 0;
  uint32_t least_need_ = 0;
  bool progressed_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIGNAL_WORKER_H_
