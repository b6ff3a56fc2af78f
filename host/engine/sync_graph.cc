#include "host/engine/sync_graph.h"

#include <algorithm>

namespace warpsan {
namespace {

Moment MomentAt(const SyncEvent* event) { return MomentOf(*event); }
bool EndsEpoch(const SyncEvent* event) { return event->kind == SyncKind::kEpoch; }
bool IsGlobalSignal(const SyncEvent& event) {
  return event.kind == SyncKind::kSignal && event.channel.is_global();
}

}  // namespace

Events Before(Events events, Moment moment) {
  return {events.begin(), std::ranges::lower_bound(events, moment, {}, MomentAt)};
}

bool SyncGraph::List::Append(const SyncEvent& event) {
  const bool breaks_order =
      sorted == events.size() && sorted != 0 && MomentOf(event) < MomentAt(events.back());
  if (sorted == events.size() && !breaks_order) ++sorted;
  events.push_back(&event);
  return breaks_order;
}

void SyncGraph::List::Sort() {
  const auto middle = events.begin() + sorted;
  if (!std::ranges::is_sorted(middle, events.end(), {}, MomentAt))
    std::ranges::sort(middle, events.end(), {}, MomentAt);
  // Few of the older events are later than any new one.
  const auto first =
      std::ranges::upper_bound(events.begin(), middle, MomentAt(*middle), {}, MomentAt);
  std::ranges::inplace_merge(first, middle, events.end(), {}, MomentAt);
  sorted = events.size();
}

void SyncGraph::Add(std::vector<SyncEvent> events) {
  // Sorting the lists by their pointers would take far longer.
  std::ranges::sort(events, {}, [](const SyncEvent& event) { return MomentOf(event); });
  size_t first = events_.size();
  events_.insert(events_.end(), events.begin(), events.end());
  if (events_.size() > 2 * capacity_) {
    ForgetOldest(events_.size() - capacity_);
    first = 0;
  }
  Index(first);
}

void SyncGraph::ForgetOldest(size_t count) {
  for (; count > 0; --count) {
    NoteLoss(events_.front().time + 1);
    events_.pop_front();
  }
  blocks_.clear();
  granules_.clear();
  awaited_bytes_.clear();
  all_signals_ = {};
}

void SyncGraph::Index(size_t first) {
  std::vector<uint32_t> unsorted_blocks;
  std::vector<uint64_t> unsorted_granules;
  for (size_t i = first; i < events_.size(); ++i) {
    const SyncEvent& event = events_[i];
    if (blocks_[event.block].Append(event)) unsorted_blocks.push_back(event.block);
    if (event.kind == SyncKind::kObserve && !event.channel.is_barrier() &&
        event.purpose == Purpose::kWait) {
      awaited_bytes_[KeyOf(event.channel, event.block)] |= event.channel.bytes();
    }
    if (IsGlobalSignal(event)) {
      Granule& granule = granules_[event.channel.granule()];
      granule.signalled_bytes |= event.channel.bytes();
      if (granule.signals.Append(event)) unsorted_granules.push_back(event.channel.granule());
      all_signals_.Append(event);
    } else if (event.channel.is_global()) {
      granules_[event.channel.granule()].observed_bytes |= event.channel.bytes();
    }
  }
  for (const uint32_t block : unsorted_blocks) blocks_[block].Sort();
  for (const uint64_t granule : unsorted_granules) granules_[granule].signals.Sort();
  if (all_signals_.sorted != all_signals_.events.size()) all_signals_.Sort();
}

void SyncGraph::NoteLoss(Time time) { complete_from_ = std::max(complete_from_, time); }

Events SyncGraph::OfBlock(uint32_t block) const {
  const auto found = blocks_.find(block);
  return found == blocks_.end() ? Events() : found->second.events;
}

Events SyncGraph::OfEpoch(uint32_t block, Time time) const {
  const Events all = OfBlock(block);
  const Events earlier = Before(all, MomentOfAccess(time));
  const Events later = all.subspan(earlier.size());
  const auto behind = std::find_if(earlier.rbegin(), earlier.rend(), EndsEpoch) - earlier.rbegin();
  const auto ahead = std::ranges::find_if(later, EndsEpoch) - later.begin();
  return all.subspan(earlier.size() - behind, behind + ahead);
}

std::pair<uint64_t, uint32_t> SyncGraph::KeyOf(Channel channel, uint32_t block) const {
  return {channel.granule(), channel.is_global() ? 0 : cluster_.FirstOf(block)};
}

bool SyncGraph::IsAwaited(Channel channel, uint32_t block) const {
  const auto found = awaited_bytes_.find(KeyOf(channel, block));
  return found != awaited_bytes_.end() && (found->second & channel.bytes()) != 0;
}

Events SyncGraph::SignalsOnGranule(Channel channel) const {
  const auto found = granules_.find(channel.granule());
  return found == granules_.end() ? Events() : found->second.signals.events;
}

bool SyncGraph::IsSignalled(Channel channel) const {
  const auto found = granules_.find(channel.granule());
  return found != granules_.end() && (found->second.signalled_bytes & channel.bytes()) != 0;
}

bool SyncGraph::IsObserved(Channel channel) const {
  const auto found = granules_.find(channel.granule());
  return found != granules_.end() && (found->second.observed_bytes & channel.bytes()) != 0;
}

}  // namespace warpsan
