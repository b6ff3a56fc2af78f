#include "host/engine/long_launches.h"

#include <algorithm>
#include <utility>

namespace warpsan {

bool LongLaunches::Includes(const LaunchState& launch) const {
  if (launch.protocols.track_signals) return false;
  const auto known = blocks_by_kernel_.find(launch.entry);
  return launch.started || (known != blocks_by_kernel_.end() && known->second <= launch.blocks);
}

void LongLaunches::Learn(std::span<const LaunchState> launches, RingPosition from, RingPosition to,
                         uint32_t capacity) {
  const uint32_t taken = std::max(to.record - from.record, to.payload - from.payload);
  const absl::flat_hash_map<uint64_t, uint64_t> before = std::exchange(room_, {});
  for (const LaunchState& launch : launches) {
    if (!launch.started) continue;
    const auto split = before.find(launch.serial);
    const uint64_t room = taken + (split != before.end() ? split->second : 0);
    if (launch.finished_blocks < launch.blocks) {
      room_[launch.serial] = room;
    } else if (room > capacity) {
      blocks_by_kernel_[launch.entry] = launch.blocks;
    } else if (const auto known = blocks_by_kernel_.find(launch.entry);
               known != blocks_by_kernel_.end() && known->second <= launch.blocks) {
      blocks_by_kernel_.erase(known);
    }
  }
}

}  // namespace warpsan
