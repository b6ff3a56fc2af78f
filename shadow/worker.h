// Analyses the blocks of launches that only barriers order. Those do not depend on each other, so a
// worker takes them one at a time, in any order.

#ifndef WARPSAN_SHADOW_WORKER_H_
#define WARPSAN_SHADOW_WORKER_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/lanes.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"
#include "shadow/segment_runner.h"

namespace warpsan {

// Returns when the segments are all taken, or when this worker lacks room. Uniform.
WARPSAN_HD void RunWorker(const Pass& pass, uint32_t id) {
  if (pass.status->too_many_open_blocks) return;
  SegmentRunner runner(pass, id);
  const uint32_t segments = pass.batch_status->segments;
  Outcome outcome = Outcome::kDone;
  bool progressed = false;
  while (outcome == Outcome::kDone && id < segments) {
    const uint32_t index = OnceForAll([&] { return AtomicAdd(&pass.status->next_segment, 1U); });
    if (index >= segments) break;
    const uint32_t start = pass.segments[index];
    if (start == kSegmentDone) continue;
    Segment segment(pass, start);
    Node state = 0;
    // The host may have given the launch up after a stall.
    LaunchState* launch = pass.LaunchAt(segment.position());
    if (launch != nullptr) outcome = runner.Run<Tracking::kBarriers>(*launch, segment, state);
    progressed |= segment.position() != start;
    Once([&] {
      pass.segments[index] = outcome == Outcome::kDone ? kSegmentDone : segment.position();
    });
  }
  runner.Report(outcome, progressed);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WORKER_H_
