#include "host/order/backlog.h"

#include <algorithm>

namespace warpsan {
namespace {

constexpr size_t kMaxHeldUp = 1 << 16;

}  // namespace

void Backlog::Mark(Stamp after, HostMoment until) {
  UnorderedSpan& unordered = timelines_[after.timeline].unordered;
  const bool is_over = unordered.to < items_.begin()->first;
  unordered = {is_over ? after.moment : std::min(unordered.from, after.moment), until};
}

void Backlog::Add(Item item, const OrderClock& issued) {
  const HostMoment moment = item.operation->stamp.moment;
  const IssuedOperation& operation = *(items_[moment] = {std::move(item)}).operation;
  finished_ += items_[moment].finished ? 1 : 0;
  if (operation.traits.signals) signallers_.insert(moment);
  timelines_.resize(
      std::max<size_t>({timelines_.size(), issued.size(), operation.stamp.timeline + size_t{1}}));
  const auto before = items_.find(std::exchange(timelines_[operation.stamp.timeline].last, moment));
  if (before != items_.end()) {
    before->second.next = moment;
  } else {
    heads_.insert(moment);
  }

  const OrderClock& past = operation.past_at_start();
  if (past.Knows(issued)) return;
  for (uint32_t timeline = 0; timeline < issued.size(); ++timeline) {
    if (past[timeline] < issued[timeline]) Mark({timeline, past[timeline]}, issued[timeline]);
  }
  Mark({operation.stamp.timeline, moment - 1}, moment);
}

void Backlog::Finish(HostMoment moment, std::optional<Footprint> footprint) {
  const auto found = items_.find(moment);
  if (found == items_.end() || found->second.finished) return;
  ++finished_;
  found->second.finished = true;
  found->second.lost = !footprint.has_value();
  found->second.footprint = std::move(footprint).value_or(Footprint());
}

bool Backlog::NeedsFootprint(HostMoment moment, const OrderClock& host) const {
  const auto found = items_.find(moment);
  if (found == items_.end()) return false;
  const Stamp stamp = found->second.operation->stamp;
  const UnorderedSpan unordered = timelines_[stamp.timeline].unordered;
  return !host.Knows(stamp) || (unordered.from < moment && moment <= unordered.to);
}

void Backlog::TakeReady(const OrderClock& host, const std::function<void(Item)>& visit) {
  for (TakeFinishedHeads(host, visit); finished_ > kMaxHeldUp; TakeFinishedHeads(host, visit)) {
    Finish(items_.begin()->first, std::nullopt);
  }
}

void Backlog::TakeFinishedHeads(const OrderClock& host, const std::function<void(Item)>& visit) {
  std::vector<Stamp> unfinished;  // None of them follows another.
  for (auto head = heads_.begin(); head != heads_.end();) {
    const Waiting& item = items_.at(*head);
    const bool waits = std::ranges::any_of(
        unfinished, [&](Stamp stamp) { return item.operation->past.Knows(stamp); });
    if (waits || !item.finished) {
      if (!waits) unfinished.push_back(item.operation->stamp);
      ++head;
      continue;
    }
    const bool wanted = item.lost || NeedsFootprint(*head, host);
    if (item.next != 0) heads_.insert(item.next);
    --finished_;
    signallers_.erase(*head);
    auto taken = items_.extract(*head);
    head = heads_.erase(head);
    if (wanted) visit(std::move(taken.mapped()));
  }
}

std::optional<HostMoment> Backlog::OldestSignaller() const {
  return signallers_.empty() ? std::nullopt : std::optional(*signallers_.begin());
}

std::vector<HostMoment> Backlog::Unfinished() const {
  std::vector<HostMoment> moments;
  for (const auto& [moment, item] : items_) {
    if (!item.finished) moments.push_back(moment);
  }
  return moments;
}

}  // namespace warpsan
