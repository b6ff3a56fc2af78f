#include "host/order/backlog.h"

#include <algorithm>

namespace warpsan {
namespace {

constexpr size_t kMaxHeldUp = 1 << 16;

}  // namespace

void Backlog::Mark(Stamp after, HostMoment until) {
  if (after.timeline >= contests_.size()) contests_.resize(after.timeline + 1);
  Contest& contest = contests_[after.timeline];
  const bool is_over = contest.to < items_.begin()->first;
  contest = {is_over ? after.moment : std::min(contest.from, after.moment), until};
}

void Backlog::Add(Item item, const OrderClock& issued) {
  const HostMoment moment = item.operation->stamp.moment;
  const IssuedOperation& operation = *(items_[moment] = std::move(item)).operation;
  const OrderClock& past = operation.past_at_start();
  if (past.Knows(issued)) return;
  for (uint32_t timeline = 0; timeline < issued.size(); ++timeline) {
    if (past[timeline] < issued[timeline]) Mark({timeline, past[timeline]}, issued[timeline]);
  }
  Mark({operation.stamp.timeline, moment - 1}, moment);
}

void Backlog::Finish(HostMoment moment, Footprint footprint) {
  const auto found = items_.find(moment);
  if (found == items_.end()) return;
  found->second.finished = true;
  found->second.footprint = std::move(footprint);
}

bool Backlog::NeedsFootprint(HostMoment moment, const OrderClock& host) const {
  const auto found = items_.find(moment);
  if (found == items_.end()) return false;
  const Stamp stamp = found->second.operation->stamp;
  const Contest contest = stamp.timeline < contests_.size() ? contests_[stamp.timeline] : Contest();
  return !host.Knows(stamp) || (contest.from < moment && moment <= contest.to);
}

uint64_t Backlog::TakeReady(const OrderClock& host, const std::function<void(Item)>& visit) {
  for (uint64_t given_up = 0;; ++given_up) {
    std::vector<Stamp> unfinished;  // None of them follows another.
    size_t held_up = 0;
    for (auto entry = items_.begin(); entry != items_.end();) {
      Item& item = entry->second;
      const bool waits = std::ranges::any_of(
          unfinished, [&](Stamp stamp) { return item.operation->past.Knows(stamp); });
      if (waits || !item.finished) {
        if (!waits) unfinished.push_back(item.operation->stamp);
        held_up += item.finished ? 1 : 0;
        ++entry;
        continue;
      }
      if (NeedsFootprint(entry->first, host)) visit(std::move(item));
      entry = items_.erase(entry);
    }
    if (held_up <= kMaxHeldUp) return given_up;
    items_.erase(items_.begin());
  }
}

std::optional<HostMoment> Backlog::OldestSignaller() const {
  const auto found = std::ranges::find_if(
      items_, [](const auto& entry) { return entry.second.operation->traits.signals; });
  return found != items_.end() ? std::optional(found->first) : std::nullopt;
}

std::vector<HostMoment> Backlog::Unfinished() const {
  std::vector<HostMoment> moments;
  for (const auto& [moment, item] : items_) {
    if (!item.finished) moments.push_back(moment);
  }
  return moments;
}

}  // namespace warpsan
