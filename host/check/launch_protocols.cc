#include "host/check/launch_protocols.h"

#include <algorithm>

#include "shadow/trace/clock_rows.h"

namespace warpsan {
namespace {

uint16_t RowsOf(const CodeFeatures& code, const Launched& launch) {
  using enum ClockRow;
  uint32_t rows = 0;
  if (code.mbarrier || code.async_store || code.tensor_copy) rows |= RowBit(kAccesses);
  if (code.cluster || launch.cluster.volume() > 1) rows |= RowBit(kReleased);
  if (code.async_copy) rows |= RowBit(kCopies);
  if (code.bulk_copy || code.tensor_copy) rows |= RowBit(kBulkReads) | RowBit(kBulkWrites);
  if (code.async_mma) rows |= RowBit(kMma) | RowBit(kOperandLoads);
  if (code.bulk_copy || code.tensor_copy || code.async_mma) {
    rows |= RowBit(kFencedHere) | RowBit(kFenced);
  }
  return rows == 0 ? 0 : rows | RowBit(kAccesses);
}

}  // namespace

Protocols ProtocolsOf(const CodeFeatures& code, const Launched& launch) {
  const bool named_barriers = code.arrival_barriers != 0 || code.barrier_count_in_register ||
                              std::ranges::any_of(code.barrier_thread_counts, [&](uint32_t count) {
                                return count < launch.block.volume();
                              });
  const bool has_fence = code.block_fence || code.device_fence;
  // A wait with no fence orders nothing, but a report should say that a fence is all it lacks.
  const bool has_flags = code.signals && (code.waits || (code.observes && has_fence));
  const uint16_t rows = RowsOf(code, launch);
  return {.track_signals = has_flags || code.device_heap || named_barriers || rows != 0,
          .order_warps = (has_flags && has_fence) || (named_barriers && rows == 0),
          .order_blocks = (has_flags && code.device_fence) || code.device_heap,
          .named_barriers = named_barriers,
          .reuses_heap = code.device_heap,
          .arrival_barriers = code.arrival_barriers,
          .rows = rows,
          .attached_copies = code.bulk_copy || code.async_store || code.tensor_copy};
}

}  // namespace warpsan
