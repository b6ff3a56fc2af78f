// Analyses the segments that a worker gives it. As one worker has all of a cluster's records, what
// happens within a cluster needs no locks and comes out the same on both processors.

#ifndef WARPSAN_SHADOW_SEGMENT_RUNNER_H_
#define WARPSAN_SHADOW_SEGMENT_RUNNER_H_

#include <cstdint>

#include "shadow/access_check.h"
#include "shadow/atomics.h"
#include "shadow/block_analysis.h"
#include "shadow/lanes.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"

namespace warpsan {

// All methods are uniform.
class SegmentRunner {
 public:
  // `worker` is below kMaxWorkers, and no other running worker has it.
  WARPSAN_HD SegmentRunner(const Pass& pass, uint32_t worker) : pass_(pass), worker_(worker) {}

  // Advances `segment` past the records that it has applied. `state` is that of the block, or 0 if
  // this batch has not come to the block before.
  template <Tracking kTracking>
  WARPSAN_HD Outcome Run(LaunchState& launch, Segment& segment, Node& state) {
    constexpr bool kTracksSignals = kTracking != Tracking::kBarriers;
    uint32_t index = segment.record().block;
    if (kTracking == Tracking::kPipelines)
      index = launch.cluster.FirstOf(launch.cluster.NumberOf(index));
    if (state == 0) state = pass_.open_blocks.Find(launch.tag, index);
    const bool is_new = state == 0;
    if (is_new) state = TakeState();
    if (state == 0) return Outcome::kPoolEmpty;
    BlockAnalysis<kTracking> block(pass_, worker_, launch, state);
    if (is_new) block.Open(index);

    for (int ready = kLanes; ready == kLanes && block.is_open();) {
      ready = segment.LookAhead();
      for (int left = ready; left > 0 && block.is_open(); --left, segment.Next()) {
        const int idle = block.ApplyIdle(segment, left);
        segment.Next(idle);
        left -= idle;
        if (left == 0) break;
        const Outcome outcome = block.Apply(segment);
        if (outcome == Outcome::kWaiting) needs_ = block.needs();
        if (outcome != Outcome::kDone) return outcome;
        if (kTracksSignals && launch.protocols.order_blocks) {
          pass_.gate.Settle(segment.index_in_batch());
        }
      }
    }
    if (block.is_open()) return Outcome::kDone;
    spare_state_ = state;
    if (!segment.at_end()) Once([&] { AtomicAdd(&pass_.batch_status->strays, 1U); });
    return Outcome::kDone;
  }

  // After kWaiting: how far the SignalGate has to advance.
  WARPSAN_HD uint32_t needs() const { return needs_; }

  // Tells the host how the worker's pass ended.
  WARPSAN_HD void Report(Outcome outcome, bool progressed) const {
    PassStatus& status = *pass_.status;
    Once([&] {
      if (progressed) status.progressed = true;
      if (outcome == Outcome::kPoolEmpty) status.pool_empty = true;
      if (outcome == Outcome::kHazardsFull) status.hazards_full = true;
      if (outcome != Outcome::kDone) status.stalled = true;
    });
  }

 private:
  WARPSAN_HD Node TakeState() {
    Node state = spare_state_;
    spare_state_ = 0;
    if (state != 0) return state;
    state = pass_.pool.Take({});
    if (state != 0) Once([&] { pass_.pool.owners[state / kNodesPerChunk] = Owner::Block(state); });
    return state;
  }

  const Pass& pass_;
  uint32_t worker_;
  Node spare_state_ = 0;
  uint32_t needs_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SEGMENT_RUNNER_H_
