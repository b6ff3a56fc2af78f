#include "host/order/flag_links.h"

#include <algorithm>

namespace warpsan {
namespace {

constexpr size_t kMaxRanges = 256;
constexpr size_t kMaxHostClocks = 1024;

HostMoment LatestOf(const IssuedOperation& operation, uint32_t timeline) {
  return timeline == operation.stamp.timeline ? operation.stamp.moment : operation.past[timeline];
}

}  // namespace

void OperationSet::Add(const OperationSet& other, HostMoment since, Stamp last) {
  if (last.timeline >= other.ranges_.size()) return;
  const std::deque<Range>& ranges = other.ranges_[last.timeline];
  for (auto range = std::ranges::lower_bound(ranges, since, {}, &Range::second);
       range != ranges.end() && range->first <= last.moment; ++range) {
    Add(last.timeline, {std::max(range->first, since), std::min(range->second, last.moment)});
  }
}

void OperationSet::Add(uint32_t timeline, Range range) {
  if (timeline >= ranges_.size()) ranges_.resize(timeline + 1);
  std::deque<Range>& ranges = ranges_[timeline];
  auto next = std::ranges::lower_bound(ranges, range.first, {}, &Range::second);
  if (next != ranges.end() && next->first <= range.first && range.second <= next->second) return;
  for (; next != ranges.end() && next->first <= range.second; next = ranges.erase(next)) {
    range = {std::min(range.first, next->first), std::max(range.second, next->second)};
  }
  ranges.insert(next, range);
  if (ranges.size() <= kMaxRanges) return;
  ranges[1].first = ranges[0].first;
  ranges.pop_front();
}

bool OperationSet::HasBetween(const IssuedOperation& earlier, const IssuedOperation& later) const {
  for (uint32_t timeline = 0; timeline < ranges_.size(); ++timeline) {
    const HostMoment after = LatestOf(earlier, timeline);
    const HostMoment until = LatestOf(later, timeline);
    const auto& ranges = ranges_[timeline];
    const auto next = std::ranges::upper_bound(ranges, after, {}, &Range::second);
    if (after < until && next != ranges.end() && next->first <= until) return true;
  }
  return false;
}

void FlagLinks::NoteWait(Stamp waiter, bool host_can_signal) {
  waits_.Add(waiter);
  if (host_can_signal) waits_on_host_.Add(waiter);
}

void FlagLinks::NoteLink(const IssuedOperation& signaller, const IssuedOperation& waiter,
                         HostMoment since) {
  signalled_.Learn(signaller.past);
  signalled_.Learn(signaller.stamp);
  (waiter.kind == OperationKind::kWaitValue ? sure_waits_ : linked_kernels_)
      .Add(waits_, std::max(since, signaller.past[waiter.stamp.timeline] + 1), waiter.stamp);
}

void FlagLinks::NoteLinkWithHost(const IssuedOperation& signaller, const IssuedOperation& waiter,
                                 HostMoment since) {
  signalled_.Learn(signaller.past);
  if (signaller.is_host_access()) signalled_.Learn(signaller.stamp);
  if (signaller.traits.has_device_fence) fenced_for_host_.Learn(signaller.stamp);
  sure_waits_.Add(std::max(since, signaller.past[waiter.stamp.timeline] + 1), waiter.stamp);
}

void FlagLinks::NoteLostSignaller(const IssuedOperation& signaller) {
  lost_signals_.Learn(signaller.past);
  lost_signals_.Learn(signaller.stamp);
}

void FlagLinks::NoteSignaller(const IssuedOperation& signaller) {
  all_signals_.Learn(signaller.past);
  all_signals_.Learn(signaller.stamp);
}

void FlagLinks::NoteUnseen(const IssuedOperation& launch) {
  NoteLostSignaller(launch);
  waits_.Add(launch.stamp);
  unseen_.Add(launch.stamp);
}

void FlagLinks::NoteHostClock(const std::shared_ptr<const OrderClock>& host) {
  if (!host_clocks_.empty() && host_clocks_.back() == host) return;
  host_clocks_.push_back(host);
  if (host_clocks_.size() > kMaxHostClocks) host_clocks_.pop_front();
}

bool FlagLinks::HostKnewFirst(Stamp first, Stamp second) const {
  const auto learnt = std::ranges::partition_point(
      host_clocks_, [&](const auto& clock) { return !clock->Knows(first); });
  if (learnt == host_clocks_.end()) return false;
  const bool forgotten = learnt == host_clocks_.begin() && host_clocks_.size() == kMaxHostClocks;
  return forgotten || !(*learnt)->Knows(second);
}

FlagLinks::Verdict FlagLinks::Judge(const IssuedOperation& earlier, const AccessPlace& place,
                                    const IssuedOperation& later) const {
  if (signalled_.Knows(earlier.stamp) ||
      (fenced_for_host_.Knows(earlier.stamp) && !place.follows_last_fence)) {
    if (sure_waits_.HasBetween(earlier, later)) return Verdict::kOrdered;
    if (linked_kernels_.HasBetween(earlier, later)) return Verdict::kMaybeOrdered;
  }
  const OperationSet& unknown = lost_signals_.Knows(earlier.stamp) ? waits_ : lost_waits_;
  if (unknown.HasBetween(earlier, later)) return Verdict::kMaybeOrdered;
  if (all_signals_.Knows(earlier.stamp) && unseen_.HasBetween(earlier, later))
    return Verdict::kMaybeOrdered;
  const bool host_was_told = told_host_.Knows(earlier.stamp) ||
                             (flagged_for_host_.Knows(earlier.stamp) && !later.is_host_access());
  const bool issued_afterwards = host_was_told && earlier.stamp.moment < later.stamp.moment;
  // Where the host was seen to set the flag, that has come before its own access.
  const bool was_seen = earlier.is_host_access() && sure_waits_.HasBetween(earlier, later);
  const bool released_afterwards = waits_on_host_.HasBetween(earlier, later) && !was_seen &&
                                   (host_was_told || HostKnewFirst(earlier.stamp, later.stamp));
  return issued_afterwards || released_afterwards ? Verdict::kMaybeOrdered : Verdict::kUnordered;
}

}  // namespace warpsan
