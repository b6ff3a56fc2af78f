// The steps that split a new batch into segments. Each is run by one lane, for one record.

#ifndef WARPSAN_SHADOW_RUN_SEGMENTATION_H_
#define WARPSAN_SHADOW_RUN_SEGMENTATION_H_

#include <cstdint>

#include "shadow/order/signals/signal_gate.h"
#include "shadow/run/pass.h"
#include "shadow/simt/atomics.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"

namespace warpsan {

WARPSAN_HD void FindHole(const Pass& pass, uint32_t index) {
  const SortedBatch& batch = pass.batch;
  if (!batch.skip_holes && !batch.ring.IsCommitted(batch.tail.record + index)) {
    AtomicMin(&batch.status->length, index);
  }
}

// Also tells the SignalGate whether the record is a signal.
WARPSAN_HD uint64_t SortKey(const Pass& pass, uint32_t index) {
  const SortedBatch& batch = pass.batch;
  uint8_t* const pending = pass.signals.gate.pending;
  if (pass.plan.follows_signals()) pending[index] = 0;
  if (index >= batch.status->sorted() || batch.WasAnalysed(index) ||
      !batch.ring.IsCommitted(batch.tail.record + index)) {
    return batch.ignored_key;
  }
  const Record& record = batch.RecordWithIndex(index);
  const LaunchState* launch = pass.launches.Find(record.launch);
  if (launch == nullptr || record.block >= launch->blocks) {
    AtomicAdd(&batch.status->strays, 1U);
    return batch.ignored_key;
  }
  const bool may_free = launch->protocols.reuses_heap &&
                        static_cast<Operation>(record.operation) == Operation::kAllocate;
  if (launch->protocols.order_blocks && record.shared == 0 &&
      (may_free || pass.code.RolesOf(pass.code.Find(*launch, record.pc)).signals)) {
    pending[index] = SignalGate::FlagOf(launch->plan.variant);
  }
  return launch->in_batch.first_key +
         launch->cluster.FirstOf(launch->cluster.NumberOf(record.block));
}

// Makes a task of the segment that starts at `position`, if one does.
WARPSAN_HD void FindSegment(const Pass& pass, uint32_t position) {
  const SortedBatch& batch = pass.batch;
  if (!batch.HasRecordAt(position)) return;
  if (position != 0 && batch.keys[position - 1] == batch.keys[position]) return;
  const LaunchState& launch = *pass.launches.Find(batch.RecordAt(position).launch);
  // Blocks that may wait start no earlier than they did, or all would be open at once.
  pass.tasks[AtomicAdd(&batch.status->segments, 1U)] = {
      .position = position,
      .variant = static_cast<uint32_t>(launch.plan.variant),
      .needs = launch.protocols.order_blocks ? batch.indices[position] : 0};
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_SEGMENTATION_H_
