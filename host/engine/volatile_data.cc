#include "host/engine/volatile_data.h"

#include <algorithm>
#include <ranges>

namespace warpsan {
namespace {

// A critical section with more events than this is not recognized.
constexpr size_t kEventsInSection = 256;

}  // namespace

bool IsOnFlag(const SyncGraph& graph, const Hazard& hazard) {
  return graph.IsAwaited(Channel::Memory(hazard.shared, hazard.address, 0, false),
                         hazard.second.block);
}

bool IsUnderLock(const SyncGraph& graph, const HazardSide& access) {
  const Events all = graph.OfBlock(access.block);
  const size_t before = Before(all, MomentOfAccess(access.time)).size();
  const Events earlier = all.first(before).last(std::min(before, kEventsInSection));
  const Events later = all.subspan(before, std::min(all.size() - before, kEventsInSection));
  bool has_passed_barrier = false;
  for (size_t i = earlier.size(); i-- > 0;) {
    const SyncEvent& wait = *earlier[i];
    has_passed_barrier |= wait.kind == SyncKind::kEpoch;
    const bool is_own =
        wait.warp == access.thread / kLanes && HasLane(wait.lanes, access.thread % kLanes);
    if (wait.kind != SyncKind::kObserve || wait.channel.is_barrier() ||
        wait.purpose != Purpose::kWait || !(is_own || has_passed_barrier)) {
      continue;
    }
    // The instruction that takes a lock writes it too, and the one that gives it back is another.
    const auto writes = [&](const SyncEvent* event, bool to_take) {
      return event->kind == SyncKind::kSignal && event->channel.start() == wait.channel.start() &&
             event->warp == wait.warp && (event->site == wait.site) == to_take;
    };
    const auto takes = [&](const SyncEvent* event) { return writes(event, true); };
    const auto gives_back = [&](const SyncEvent* event) { return writes(event, false); };
    return std::ranges::any_of(earlier.first(i), takes) &&
           std::ranges::none_of(earlier.subspan(i), gives_back) &&
           std::ranges::any_of(later, gives_back);
  }
  return false;
}

}  // namespace warpsan
