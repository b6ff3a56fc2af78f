#include "host/engine/sync_graph.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>

#include "shadow/simt/hash.h"

namespace warpsan {
namespace {

Moment MomentAt(const SyncEvent* event) { return MomentOf(*event); }
bool EndsEpoch(const SyncEvent* event) { return event->kind == SyncKind::kEpoch; }

std::optional<uint64_t> BlockKey(const SyncEvent& event) { return event.block; }
std::optional<uint64_t> GranuleKey(const SyncEvent& event) {
  return event.channel.is_global() ? std::optional(event.channel.granule()) : std::nullopt;
}

}  // namespace

Events Before(Events events, Moment moment) {
  return {events.begin(), std::ranges::lower_bound(events, moment, {}, MomentAt)};
}

void SyncGraph::List::SortFrom(size_t old_size) {
  if (old_size == events.size()) return;
  const auto middle = events.begin() + static_cast<ptrdiff_t>(old_size);
  std::ranges::stable_sort(middle, events.end(), {}, MomentAt);
  // Few of the older events are later than any new one.
  const auto first =
      std::ranges::upper_bound(events.begin(), middle, MomentAt(*middle), {}, MomentAt);
  std::ranges::inplace_merge(first, middle, events.end(), {}, MomentAt);
}

void SyncGraph::Add(const SyncEvent& event) {
  events_.push_back(event);
  if (events_.size() <= 2 * capacity_) return;
  for (; events_.size() > capacity_; events_.pop_front()) NoteLoss(events_.front().time + 1);
  index_ = {};
}

template <auto kKeyOf, typename Visitor>
void SyncGraph::Extend(List& list, Chains& chains, uint64_t key, Visitor visit) const {
  if (list.covered == events_.size()) return;
  if (events_.size() > 2 * chains.heads.size())
    chains = {.heads = std::vector<uint32_t>(std::bit_ceil(events_.size()))};
  const auto head_of = [&](uint64_t of_key) -> uint32_t& {
    return chains.heads[HashBits(of_key) & (chains.heads.size() - 1)];
  };
  for (size_t i = chains.earlier.size(); i < events_.size(); ++i) {
    const std::optional<uint64_t> own = kKeyOf(events_[i]);
    chains.earlier.push_back(own.has_value() ? std::exchange(head_of(*own), i + 1) : 0);
  }
  const size_t old_size = list.events.size();
  for (uint32_t link = head_of(key); link > list.covered; link = chains.earlier[link - 1]) {
    if (kKeyOf(events_[link - 1]) == key) visit(events_[link - 1]);
  }
  std::ranges::reverse(list.events | std::views::drop(old_size));
  list.SortFrom(old_size);
  list.covered = events_.size();
}

void SyncGraph::NoteLoss(Time time) { complete_from_ = std::max(complete_from_, time); }

Events SyncGraph::OfBlock(uint32_t block) const {
  List& list = index_.blocks[block];
  Extend<BlockKey>(list, index_.by_block, block,
                   [&](const SyncEvent& event) { list.events.push_back(&event); });
  return list.events;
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
  for (size_t& i = index_.awaited_covered; i < events_.size(); ++i) {
    const SyncEvent& event = events_[i];
    if (event.kind == SyncKind::kObserve && !event.channel.is_barrier() &&
        event.purpose == Purpose::kWait) {
      index_.awaited_bytes[KeyOf(event.channel, event.block)] |= event.channel.bytes();
    }
  }
  const auto found = index_.awaited_bytes.find(KeyOf(channel, block));
  return found != index_.awaited_bytes.end() && (found->second & channel.bytes()) != 0;
}

const SyncGraph::Granule& SyncGraph::GranuleOf(Channel channel) const {
  Granule& granule = index_.granules[channel.granule()];
  Extend<GranuleKey>(
      granule.signals, index_.by_granule, channel.granule(), [&](const SyncEvent& event) {
        const bool signals = event.kind == SyncKind::kSignal;
        (signals ? granule.signalled_bytes : granule.observed_bytes) |= event.channel.bytes();
        if (signals) granule.signals.events.push_back(&event);
      });
  return granule;
}

Events SyncGraph::SignalsOnGranule(Channel channel) const {
  return GranuleOf(channel).signals.events;
}

Events SyncGraph::all_signals() const {
  List& list = index_.all_signals;
  const size_t old_size = list.events.size();
  for (size_t& i = list.covered; i < events_.size(); ++i) {
    if (events_[i].kind == SyncKind::kSignal && events_[i].channel.is_global())
      list.events.push_back(&events_[i]);
  }
  list.SortFrom(old_size);
  return list.events;
}

bool SyncGraph::IsSignalled(Channel channel) const {
  return (GranuleOf(channel).signalled_bytes & channel.bytes()) != 0;
}

bool SyncGraph::IsObserved(Channel channel) const {
  return (GranuleOf(channel).observed_bytes & channel.bytes()) != 0;
}

}  // namespace warpsan
