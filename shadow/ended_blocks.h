// Without a device-scope fence, signals order nothing between blocks. Those of a block that has
// ended then decide no verdict, and serve only to explain a race that a later batch may find. A
// long launch that shows no sign of one does without them: its whole blocks need no worker, and
// their witnesses no time.

#ifndef WARPSAN_SHADOW_ENDED_BLOCKS_H_
#define WARPSAN_SHADOW_ENDED_BLOCKS_H_

#include <cstdint>

#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// In this batch, once SiftShared has run.
WARPSAN_HD bool DropsSignalsOfEndedBlocks(const Pass& pass, const LaunchState& launch) {
  const uint64_t records = uint64_t{launch.batch_time} + pass.batch_status->sorted();
  return pass.optimizations.Has(Optimization::kEndedBlocks) &&
         pass.optimizations.Has(Optimization::kBlockRetiring) && launch.protocols.track_signals &&
         !launch.protocols.order_blocks && launch.spans_batches() && !launch.may_conflict &&
         launch.blocks > pass.short_launch.blocks && records > pass.short_launch.records;
}

// Gives the global accesses of such a block Note::kEnded. Uniform.
WARPSAN_HD void MarkEndedBlock(const Pass& pass, uint32_t index) {
  const Segment segment(pass, pass.StartOf(index));
  if (!segment.note().opens_whole_block) return;
  if (!DropsSignalsOfEndedBlocks(pass, *pass.LaunchAt(segment.position()))) return;
  ForLanes(kAllLanes, [&](int lane) {
    segment.ForShareOfLane(lane, [](uint32_t /*position*/, Note& note) {
      if (note.kind == Note::Kind::kGlobal) note.age = Note::kEnded;
    });
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ENDED_BLOCKS_H_
