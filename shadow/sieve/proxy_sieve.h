// A barrier does not order an ordinary write before a wgmma: that takes a proxy fence too, which
// the sieve does not follow. So it leaves to the workers each write of shared memory that a wgmma
// may come after, and each wgmma that comes after a write.

#ifndef WARPSAN_SHADOW_SIEVE_PROXY_SIEVE_H_
#define WARPSAN_SHADOW_SIEVE_PROXY_SIEVE_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"

namespace warpsan {

// `segment` is at its first record. `goes_on` says that its block outlasts the batch. Collective.
WARPSAN_HD void LeaveProxyCrossings(const SieveView& view, const LaunchState& launch,
                                    const SummarizedSegment& segment, bool goes_on) {
  constexpr uint32_t kNowhere = ~uint32_t{0};
  const auto writes = [](const RecordSummary& summary) {
    return summary.kind == RecordSummary::Kind::kShared && summary.use != RecordSummary::kRead;
  };
  PerLane<uint32_t> first_writes;
  PerLane<uint32_t> inverted_last_products;
  ForLanes(kAllLanes, [&](int lane) {
    first_writes[lane] = inverted_last_products[lane] = kNowhere;
    segment.ForShareOfLane(lane, [&](uint32_t position, const RecordSummary& summary) {
      if (writes(summary) && first_writes[lane] == kNowhere) first_writes[lane] = position;
      if (summary.kind == RecordSummary::Kind::kMma) inverted_last_products[lane] = ~position;
    });
  });
  const Node state = view.StateOf(launch, segment.record().block);
  const uint32_t first_write =
      view.pool.At<BlockState>(state)->has_written_shared ? 0 : LeastOf(kAllLanes, first_writes);
  const uint32_t last_product = goes_on ? kNowhere : ~LeastOf(kAllLanes, inverted_last_products);
  ForLanes(first_write <= last_product ? kAllLanes : 0, [&](int lane) {
    segment.ForShareOfLane(lane, [&](uint32_t position, RecordSummary& summary) {
      if (writes(summary) && position < last_product) summary.needs_worker = true;
      if (summary.kind == RecordSummary::Kind::kMma && position >= first_write)
        summary.needs_worker = true;
    });
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_PROXY_SIEVE_H_
