#include "host/check/launch_protocols.h"

#include <algorithm>

#include "shadow/stream.h"

namespace warpsan {
namespace {

uint16_t StreamsOf(const CodeFeatures& code, const Launched& launch) {
  using enum Stream;
  uint32_t streams = 0;
  if (code.mbarrier || code.async_store || code.tensor_copy) streams |= StreamBit(kAccesses);
  if (code.cluster || launch.cluster.volume() > 1) streams |= StreamBit(kReleased);
  if (code.async_copy) streams |= StreamBit(kCopies);
  if (code.bulk_copy) streams |= StreamBit(kBulkReads) | StreamBit(kBulkWrites);
  if (code.async_mma) streams |= StreamBit(kMma) | StreamBit(kOperandLoads);
  if (code.bulk_copy || code.tensor_copy || code.async_mma) {
    streams |= StreamBit(kFencedHere) | StreamBit(kFenced);
  }
  return streams == 0 ? 0 : streams | StreamBit(kAccesses);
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
  const uint16_t streams = StreamsOf(code, launch);
  return {.track_signals = has_flags || named_barriers || streams != 0,
          .order_warps = (has_flags && has_fence) || (named_barriers && streams == 0),
          .order_blocks = has_flags && code.device_fence,
          .named_barriers = named_barriers,
          .arrival_barriers = code.arrival_barriers,
          .streams = streams,
          .attached_copies = code.bulk_copy || code.async_store || code.tensor_copy};
}

}  // namespace warpsan
