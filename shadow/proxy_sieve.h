// A barrier does not order an ordinary write before a wgmma: that takes a proxy fence too, which
// the sieve does not follow. So it doubts each write of shared memory that a wgmma may come after,
// and each wgmma that comes after a write.

#ifndef WARPSAN_SHADOW_PROXY_SIEVE_H_
#define WARPSAN_SHADOW_PROXY_SIEVE_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/segment.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

// `segment` is at its first record. `goes_on` says that its block outlasts the batch. Uniform.
WARPSAN_HD void DoubtAcrossProxies(const Pass& pass, const LaunchState& launch,
                                   const Segment& segment, bool goes_on) {
  constexpr uint32_t kNever = ~uint32_t{0};
  const auto writes = [](const Note& note) {
    return note.kind == Note::Kind::kShared && note.use != Note::kRead;
  };
  PerLane<uint32_t> first_writes;
  PerLane<uint32_t> inverted_last_products;
  ForLanes(kAllLanes, [&](int lane) {
    first_writes[lane] = inverted_last_products[lane] = kNever;
    segment.ForShareOfLane(lane, [&](uint32_t position, const Note& note) {
      if (writes(note) && first_writes[lane] == kNever) first_writes[lane] = position;
      if (note.kind == Note::Kind::kMma) inverted_last_products[lane] = ~position;
    });
  });
  const Node state = pass.open_blocks.Find(launch.tag, segment.record().block);
  const uint32_t first_write =
      pass.pool.At<BlockState>(state)->has_written_shared ? 0 : LeastOf(kAllLanes, first_writes);
  const uint32_t last_product = goes_on ? kNever : ~LeastOf(kAllLanes, inverted_last_products);
  ForLanes(first_write <= last_product ? kAllLanes : 0, [&](int lane) {
    segment.ForShareOfLane(lane, [&](uint32_t position, Note& note) {
      if (writes(note) && position < last_product) note.harmless = false;
      if (note.kind == Note::Kind::kMma && position >= first_write) note.harmless = false;
    });
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PROXY_SIEVE_H_
