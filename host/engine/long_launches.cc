#include "host/engine/long_launches.h"

#include <algorithm>
#include <utility>

#include "shadow/trace/optimizations.h"

namespace warpsan {
namespace {

// Half a ring then has one for each signal worker of a large GPU.
constexpr uint64_t kShortBlocksPerRing = 4096;

}  // namespace

bool LongLaunches::SuitsEarlyDrain(const LaunchState& launch, const Split& split,
                                   uint32_t capacity) {
  if (!launch.plan.Uses(Optimization::kEarlyDrain)) return false;
  if (!launch.plan.follows_signals()) return true;
  return uint64_t{launch.progress.finished_blocks} * capacity >= split.room * kShortBlocksPerRing;
}

bool LongLaunches::Includes(const LaunchState& launch) const {
  if (const auto split = splits_.find(launch.serial); split != splits_.end()) {
    return split->second.suits_early_drain;
  }
  const auto known = blocks_by_kernel_.find(launch.entry);
  return known != blocks_by_kernel_.end() && known->second <= launch.blocks;
}

void LongLaunches::Learn(std::span<const LaunchState> launches, RingPosition from, RingPosition to,
                         uint32_t capacity) {
  const uint32_t taken = std::max(to.record - from.record, to.payload - from.payload);
  const absl::flat_hash_map<uint64_t, Split> before = std::exchange(splits_, {});
  for (const LaunchState& launch : launches) {
    if (!launch.progress.started) continue;
    const auto found = before.find(launch.serial);
    Split split = found != before.end() ? found->second : Split{};
    split.room += taken;
    split.suits_early_drain = SuitsEarlyDrain(launch, split, capacity);
    if (!launch.has_finished()) {
      splits_[launch.serial] = split;
    } else if (split.room > capacity && split.suits_early_drain) {
      blocks_by_kernel_[launch.entry] = launch.blocks;
    } else if (const auto known = blocks_by_kernel_.find(launch.entry);
               known != blocks_by_kernel_.end() && known->second <= launch.blocks) {
      blocks_by_kernel_.erase(known);
    }
  }
}

}  // namespace warpsan
