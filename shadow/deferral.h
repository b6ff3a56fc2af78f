// A block that a drain cuts in two costs many times what a whole one does, as the sieve can clear
// neither the epoch that is cut nor the block. So a young block that is still running is deferred:
// its records stay in the ring for the next batch. The tail then stops at the first of them, and
// the records of other blocks after that one are marked as analysed.

#ifndef WARPSAN_SHADOW_DEFERRAL_H_
#define WARPSAN_SHADOW_DEFERRAL_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/block_state.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// The first step marks the first note of a running block that is young: it starts in the second
// half of the batch, so that the drain still makes room. Uniform.
WARPSAN_HD void FindRunningBlock(const Pass& pass, uint32_t index) {
  if (!pass.batch.is_interrupted || pass.status->too_many_open_blocks) return;
  const Segment segment(pass, pass.StartOf(index));
  LaunchState& launch = *pass.LaunchAt(segment.position());
  if (!launch.protocols.allows_deferral() || !pass.optimizations.Has(Optimization::kDeferral))
    return;
  PerLane<uint32_t> exits;
  ForLanes(kAllLanes, [&](int lane) {
    segment.ForShareOfLane(lane, [&](uint32_t /*position*/, const Note& note) {
      if (note.kind == Note::Kind::kExit) exits[lane] += CountLanes(note.lanes);
    });
  });
  const uint32_t exited = SumOf(kAllLanes, exits);
  if (exited >= launch.threads_per_block) return;
  const Node state = pass.open_blocks.Find(launch.tag, segment.record().block);
  if (state != 0 && exited >= pass.pool.At<BlockState>(state)->running_threads) return;
  const bool is_young = state == 0 && segment.index_in_batch() > pass.batch_status->sorted() / 2;
  Once([&] {
    AtomicAdd(is_young ? &launch.young_blocks : &launch.old_blocks, 1U);
    if (is_young) pass.sieve.notes[segment.position()].deferred = true;
  });
}

// If many of a launch's blocks are cut anyway, the next batch would only cut these too. And whether
// signals order two global accesses may depend on the signals of any block, and on which of the two
// is analysed first. Uniform.
WARPSAN_HD void DeferSegment(const Pass& pass, uint32_t index) {
  constexpr uint32_t kYoungPerOld = 8;
  const uint32_t start = pass.StartOf(index);
  if (!pass.sieve.notes[start].deferred) return;
  const Segment segment(pass, start);
  const LaunchState& launch = *pass.LaunchAt(segment.position());
  if ((launch.protocols.track_signals && launch.may_conflict) ||
      launch.young_blocks < kYoungPerOld * launch.old_blocks) {
    return Once([&] { pass.sieve.notes[start].deferred = false; });
  }
  ForLanes(kAllLanes, [&](int lane) {
    segment.ForShareOfLane(lane, [](uint32_t /*position*/, Note& note) { note.deferred = true; });
  });
  Once([&] { AtomicMin(&pass.batch_status->first_deferred, segment.index_in_batch()); });
}

// Runs for each number below Batch::claimed, once all segments are deferred that will be.
WARPSAN_HD void MarkAnalysed(const Pass& pass, uint32_t number) {
  const Batch& batch = pass.batch;
  const uint32_t taken = pass.batch_status->taken();
  if (number == 0) pass.batch_status->end = batch.ring.Advance(batch.tail, taken);
  if (number < taken && pass.WasAnalysed(number)) pass.WasAnalysed(number) = false;
  if (taken < pass.batch_status->sorted() && pass.keys[number] != pass.ignored_key &&
      pass.order[number] >= taken && !pass.sieve.notes[number].deferred) {
    pass.WasAnalysed(pass.order[number]) = true;
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_DEFERRAL_H_
