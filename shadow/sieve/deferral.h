// Keeps a drain of a full ring from cutting in two what the sieve does best with whole. What is
// *deferred* stays in the ring for the next batch.
//
//  - The last launch is deferred as a whole, if the others make room enough. Within one batch, its
//    global accesses need no witnesses.
//  - Otherwise its young blocks are, as the sieve can clear neither an epoch that is cut nor its
//    block. The tail then stops at the first of their records, and those of other blocks after that
//    one are marked as analysed.

#ifndef WARPSAN_SHADOW_SIEVE_DEFERRAL_H_
#define WARPSAN_SHADOW_SIEVE_DEFERRAL_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"

namespace warpsan {

// Runs for each index, before the sort.
WARPSAN_HD void FindLastLaunch(const SieveView& view, uint32_t index) {
  const SortedBatch& batch = view.batch;
  const uint32_t length = batch.status->length;
  if (index < length &&
      batch.RecordWithIndex(index).launch == batch.RecordWithIndex(length - 1).launch) {
    AtomicMin(&batch.status->last_launch, index);
  }
}

// Marks the first summary of a running block that is young: it starts in the second
// half of the batch, so that the drain still makes room. Collective.
WARPSAN_HD void FindRunningBlock(const SieveView& view, uint32_t index) {
  if (!view.knows_open_blocks) return;
  const SummarizedSegment segment(view, view.tasks[index].position);
  LaunchState& launch = view.LaunchAt(segment.position());
  if (!launch.plan.Uses(Optimization::kDeferral)) return;
  PerLane<uint32_t> exits;
  ForLanes(kAllLanes, [&](int lane) {
    segment.ForShareOfLane(lane, [&](uint32_t /*position*/, const RecordSummary& summary) {
      if (summary.kind == RecordSummary::Kind::kExit) exits[lane] += CountLanes(summary.lanes);
    });
  });
  const uint32_t exited = SumOf(kAllLanes, exits);
  if (exited >= launch.threads_per_block) return;
  const Node state = view.StateOf(launch, segment.record().block);
  if (state != 0 && exited >= view.pool.At<BlockState>(state)->running_threads) return;
  const bool is_young = state == 0 && segment.index_in_batch() > view.batch.status->sorted() / 2;
  Once([&] {
    AtomicAdd(is_young ? &launch.in_batch.young_blocks : &launch.in_batch.old_blocks, 1U);
    if (is_young) view.SummaryAt(segment.position()).deferred = true;
  });
}

// If many of a launch's blocks are cut anyway, the next batch would only cut these too. And whether
// signals order two global accesses may depend on the signals of any block, and on which of the two
// is analysed first. Collective.
WARPSAN_HD void DeferSegment(const SieveView& view, uint32_t index) {
  constexpr uint32_t kYoungPerOld = 8;
  const uint32_t start = view.tasks[index].position;
  if (!view.SummaryAt(start).deferred) return;
  const SummarizedSegment segment(view, start);
  const LaunchState& launch = view.LaunchAt(segment.position());
  if ((launch.plan.follows_signals() && launch.in_batch.may_conflict) ||
      launch.in_batch.young_blocks < kYoungPerOld * launch.in_batch.old_blocks) {
    return Once([&] { view.SummaryAt(start).deferred = false; });
  }
  ForLanes(kAllLanes, [&](int lane) {
    segment.ForShareOfLane(
        lane, [](uint32_t /*position*/, RecordSummary& summary) { summary.deferred = true; });
  });
  Once([&] { AtomicMin(&view.batch.status->first_deferred, segment.index_in_batch()); });
}

// Runs for each number below Batch::claimed, once all segments are deferred that will be.
WARPSAN_HD void MarkAnalysed(const SieveView& view, uint32_t number) {
  const SortedBatch& batch = view.batch;
  const uint32_t taken = view.batch.status->taken();
  if (number == 0) view.batch.status->end = batch.ring.Advance(batch.tail, taken);
  if (number < taken && batch.WasAnalysed(number)) batch.WasAnalysed(number) = false;
  if (taken < view.batch.status->sorted() && batch.HasRecordAt(number) &&
      view.batch.indices[number] >= taken && !view.SummaryAt(number).deferred) {
    batch.WasAnalysed(view.batch.indices[number]) = true;
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_DEFERRAL_H_
