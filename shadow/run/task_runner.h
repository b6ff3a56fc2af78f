// Analyses the segments that a worker gives it. As one worker has all of a cluster's records, what
// happens within a cluster needs no locks and comes out the same on both processors.

#ifndef WARPSAN_SHADOW_RUN_TASK_RUNNER_H_
#define WARPSAN_SHADOW_RUN_TASK_RUNNER_H_

#include <cstdint>

#include "shadow/check/check_view.h"
#include "shadow/run/block_analysis.h"
#include "shadow/run/pass.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/segment.h"

namespace warpsan {

// All methods are collective.
template <Variant kVariant>
class TaskRunner {
 public:
  // `worker` is below kMaxWorkers, and no other running worker has it.
  WARPSAN_HD TaskRunner(const Pass& pass, uint32_t worker)
      : pass_(pass), view_(pass.check_view()), worker_(worker) {}

  // Takes the task as far as it can go, and leaves in it what is left.
  WARPSAN_HD Outcome Run(SegmentTask& task) {
    SegmentTask next = task;
    SummarizedSegment segment(pass_.batch, pass_.sieve, next.position);
    // The host may have given the launch up after a stall.
    LaunchState* launch = pass_.launches.Find(segment.record().launch);
    next.needs = 0;
    const Outcome outcome = launch != nullptr ? Apply(*launch, segment, next) : Outcome::kDone;
    // Nobody must wait for records that are passed over.
    for (; kFollowsSignals && outcome == Outcome::kDone && !segment.at_end(); segment.Next()) {
      pass_.signals.gate.Settle(segment.index_in_batch());
    }
    progressed_ |= segment.position() != next.position;
    next.position = segment.position();
    if (outcome == Outcome::kDone) next.needs = SegmentTask::kDone;
    Once([&] { task = next; });
    return outcome;
  }

  // Tells the host how the worker's pass ended.
  WARPSAN_HD void Report(Outcome outcome) const {
    PassStatus& status = *pass_.status;
    Once([&] {
      if (progressed_) status.progressed = true;
      if (outcome == Outcome::kPoolEmpty) status.pool_empty = true;
      if (outcome == Outcome::kHazardsFull) status.hazards_full = true;
      if (outcome != Outcome::kDone) status.stalled = true;
    });
  }

 private:
  static constexpr bool kFollowsSignals = kVariant != Variant::kBarriers;

  WARPSAN_HD Outcome Apply(LaunchState& launch, SummarizedSegment& segment, SegmentTask& task) {
    uint32_t first = segment.record().block;
    if (kVariant == Variant::kPipelines)
      first = launch.cluster.FirstOf(launch.cluster.NumberOf(first));
    if (task.state == 0) task.state = pass_.open_blocks.Find(launch.tag, first);
    const bool is_new = task.state == 0;
    if (is_new) task.state = TakeState();
    if (task.state == 0) return Outcome::kPoolEmpty;

    BlockAnalysis<kVariant> block(view_, worker_, launch, task.state);
    if (is_new) block.Open(first);
    for (int ready = kLanes; ready == kLanes && block.is_open();) {
      ready = segment.LookAhead();
      for (int left = ready; left > 0 && block.is_open(); --left, segment.Next()) {
        const int idle = block.ApplyIdle(segment, left);
        segment.Next(idle);
        left -= idle;
        if (left == 0) break;
        const Outcome outcome = block.Apply(segment);
        if (outcome == Outcome::kWaiting) task.needs = block.needs();
        if (outcome != Outcome::kDone) return outcome;
        if (kFollowsSignals && launch.protocols.order_blocks) {
          pass_.signals.gate.Settle(segment.index_in_batch());
        }
      }
    }
    if (block.is_open()) return Outcome::kDone;
    spare_state_ = task.state;
    if (!segment.at_end()) Once([&] { AtomicAdd(&pass_.batch.status->strays, 1U); });
    return Outcome::kDone;
  }

  WARPSAN_HD Node TakeState() {
    Node state = spare_state_;
    spare_state_ = kNoNode;
    if (state != 0) return state;
    state = pass_.pool.Take({});
    if (state != 0) Once([&] { pass_.pool.owners[state / kNodesPerChunk] = Owner::Block(state); });
    return state;
  }

  const Pass& pass_;
  const CheckView view_;
  uint32_t worker_;
  Node spare_state_ = kNoNode;
  bool progressed_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_TASK_RUNNER_H_
