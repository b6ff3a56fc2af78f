#include "host/order/overlap_check.h"

#include <algorithm>
#include <utility>

namespace warpsan {
namespace {

constexpr size_t kHeldOfEachKey = 8;

// A value that was merely read may be a flag's, but only from a kernel that releases.
bool IsLink(const Conflict::Side& write, const Conflict::Side& read) {
  if (write.place->type.is_load() || !read.place->observes) return false;
  return read.place->type.traits.polled ||
         (!write.place->type.is_plain() && write.operation->traits.has_device_fence);
}

// Whether an operation's access is one that the host may meet on purpose. The host's code does not
// tell a volatile access from a plain one. An atomic of a kernel with no fence is an everyday sum.
bool IsFlagForHost(const Conflict::Side& side) {
  const AccessType type = side.place->type;
  return !type.is_plain() &&
         (type.operation() != Operation::kAtomic || side.place->has_system_scope ||
          side.operation->traits.has_device_fence);
}

}  // namespace

OverlapCheck::Key OverlapCheck::KeyOf(const Conflict& conflict) {
  const auto& [a, b] = conflict.sides;
  return {a.place, a.operation->stack, b.place, b.operation->stack, conflict.kind};
}

OverlapCheck::Result OverlapCheck::Advance(const OrderClock& host, bool last) {
  if (last) {
    for (const HostMoment moment : backlog_.Unfinished()) backlog_.Finish(moment, std::nullopt);
  }
  backlog_.TakeReady(host, [this](Backlog::Item item) { Process(std::move(item)); });
  const OrderClock& settled = backlog_.oldest() != nullptr ? *backlog_.oldest()->host : host;
  history_.Retire(settled);
  if (history_.bytes() == 0) operations_in_history_ = 0;

  const std::optional<HostMoment> signaller =
      held_.empty() ? std::nullopt : backlog_.OldestSignaller();
  held_by_key_.clear();
  for (Conflict& conflict : std::exchange(held_, {})) {
    if (last || IsRipe(conflict, settled, signaller)) {
      Conclude(std::move(conflict));
    } else {
      Hold(std::move(conflict));
    }
  }
  return std::exchange(result_, {});
}

void OverlapCheck::Process(Backlog::Item item) {
  if (item.lost) {
    result_.hit_limit = true;
    ++result_.uncompared;
    if (item.operation->traits.signals) flags_.NoteLostSignaller(*item.operation);
    return;
  }
  for (const auto& [place, box] : item.boxes) {
    if (std::optional<std::vector<TouchedPage>> pages = PagesOf(box)) {
      item.footprint.push_back({place, *std::move(pages)});
    } else {
      ++result_.uncompared;
    }
  }
  found_.clear();
  linked_.clear();
  for (const Touched& touched : item.footprint) {
    NoteFlags(*item.operation, touched);
    const Conflict::Side side = {item.operation, touched.place};
    const OrderClock& past = item.operation->PastAt(*touched.place);
    for (const TouchedPage& page : touched.pages) {
      for (const History::Entry& entry : history_.EntriesOf(page.page)) {
        if (!past.Knows(entry.last->stamp)) Compare(side, page, entry, item.footprint);
      }
    }
  }
  if (history_.bytes() > max_history_bytes_) ForgetImplicitPast(*item.operation);
  if (history_.bytes() > max_history_bytes_) {
    history_.Forget();
    flags_.NoteLostWaits();
    result_.hit_limit = true;
    result_.uncompared += std::exchange(operations_in_history_, 0);
  }
  ++operations_in_history_;
  const Backlog::Item* oldest = backlog_.oldest();
  history_.Add(item.operation, std::move(item.footprint),
               oldest != nullptr && oldest->operation->stamp.moment < item.operation->stamp.moment);
}

// That loses only infos. It keeps a program within the limit whose only wait is cudaFree.
void OverlapCheck::ForgetImplicitPast(const IssuedOperation& current) {
  const Backlog::Item* oldest = backlog_.oldest();
  const bool is_overtaken =
      oldest != nullptr && oldest->operation->stamp.moment < current.stamp.moment;
  history_.Forget(*(is_overtaken ? *oldest->operation : current).implicit_past);
}

void OverlapCheck::NoteFlags(const IssuedOperation& operation, const Touched& touched) {
  const AccessType type = touched.place->type;
  if (type.is_plain()) return;
  const auto lies_in = [&](MemoryKind kind) {
    return std::ranges::any_of(touched.pages, [&](const TouchedPage& page) {
      const uint64_t address =
          page.page * kShadowPageBytes + page.bytes.FirstCommon(page.bytes).value_or(0);
      return allocations_.KindAt(address, operation.stamp.moment) == kind;
    });
  };
  // Atomics in managed memory are everyday sums and counters.
  const bool is_flag = type.traits.polled || type.is_store();
  const bool host_sees = lies_in(MemoryKind::kPinned) || (is_flag && lies_in(MemoryKind::kManaged));
  if (touched.place->observes) flags_.NoteWait(operation.stamp, host_sees && type.traits.polled);
  if (!host_sees || type.is_load()) return;
  OrderClock past = operation.past;
  past.Learn(operation.stamp);
  flags_.NoteFlagForHost(past);
}

void OverlapCheck::Compare(const Conflict::Side& side, const TouchedPage& page,
                           const History::Entry& entry, const Footprint& footprint) {
  if (side.place->type.is_load() && entry.place->type.is_load()) return;
  if (!page.bytes.FirstCommon(entry.touched.bytes).has_value()) return;
  Conflict conflict = {{Conflict::Side{entry.operation, entry.place, entry.is_merged()}, side}};
  auto& [earlier, later] = conflict.sides;
  const bool is_implicit = side.operation->FollowsImplicitly(entry.last->stamp) ||
                           entry.operation->FollowsImplicitly(side.operation->stamp);
  if (earlier.operation->is_host_access() || later.operation->is_host_access()) {
    if (MeetAtFlag(entry, side)) return;
  } else if (!is_implicit) {
    if (IsLink(earlier, later)) Link(*entry.last, *side.operation, side.operation->stamp.moment);
    if (IsLink(later, earlier)) Link(*side.operation, *entry.last, entry.since);
  }
  if (later.operation->stamp.moment < earlier.operation->stamp.moment) std::swap(earlier, later);

  conflict.kind = JudgeConflict(earlier, later, page.StoresTheSameAs(entry.touched));
  if (conflict.kind == HazardKind::kNone) return;
  if (IsOfVolatileData(conflict.kind) && IsPolled(page, footprint)) return;
  // The bytes of a merged entry may be those of the part that is ordered.
  const Stamp first = entry.operation->stamp;
  const bool is_ordered_in_part = side.operation->PastAt(*side.place).Knows(first);
  const bool is_vague = side.place->is_vague || entry.place->is_vague;
  if (is_implicit) {
    if (!FailsRun(conflict.kind) || is_ordered_in_part || is_vague) return;
    const bool by_timing = side.operation->FollowsByTiming(entry.last->stamp) ||
                           entry.operation->FollowsByTiming(side.operation->stamp);
    conflict.kind = by_timing ? HazardKind::kHostTiming : HazardKind::kImplicitWait;
  } else if (is_ordered_in_part || side.operation->FollowsImplicitly(first) || is_vague) {
    if (!FailsRun(conflict.kind) && conflict.kind != HazardKind::kUndecided) return;
    conflict.kind = HazardKind::kUndecided;
  }
  if (found_.contains(KeyOf(conflict))) return;
  const std::optional<uint64_t> address = FindCommonByte(page, entry.touched, conflict);
  if (!address.has_value()) return;
  conflict.memory = allocations_.Describe(*address, later.operation->stamp.moment);
  if (conflict.memory.kind == MemoryKind::kUnknown) {
    conflict.memory = allocations_.Describe(*address, earlier.operation->stamp.moment);
  }
  const bool may_be_heap =
      earlier.operation->traits.uses_device_heap || later.operation->traits.uses_device_heap;
  if (conflict.memory.kind == MemoryKind::kUnknown && may_be_heap && FailsRun(conflict.kind)) {
    conflict.kind = HazardKind::kUndecided;
  }
  conflict.is_of_marks = std::ranges::any_of(conflict.sides, [](const Conflict::Side& one) {
    return one.place->is_vague && one.place->type == TypeOfMarks();
  });
  if (found_.insert(KeyOf(conflict)).second) Hold(std::move(conflict));
}

// Whether some of those bytes are a flag for this operation, or for an earlier one.
bool OverlapCheck::IsPolled(const TouchedPage& page, const Footprint& footprint) const {
  const auto overlaps = [&](const TouchedPage& other) {
    return other.page == page.page && page.bytes.FirstCommon(other.bytes).has_value();
  };
  return std::ranges::any_of(footprint,
                             [&](const Touched& touched) {
                               return touched.place->type.traits.polled &&
                                      std::ranges::any_of(touched.pages, overlaps);
                             }) ||
         std::ranges::any_of(history_.EntriesOf(page.page), [&](const History::Entry& entry) {
           return entry.place->type.traits.polled && overlaps(entry.touched);
         });
}

// One of the two is an access of the host. Notes their links, and says whether they are no race.
bool OverlapCheck::MeetAtFlag(const History::Entry& entry, const Conflict::Side& side) {
  const Conflict::Side old = {entry.last, entry.place};
  const bool is_host_first = old.operation->is_host_access();
  if (is_host_first && side.operation->is_host_access()) return true;
  if (!IsFlagForHost(is_host_first ? side : old)) return false;
  const auto signals_to = [](const Conflict::Side& write, const Conflict::Side& read) {
    return !write.place->type.is_load() &&
           (read.place->observes || read.operation->is_host_access());
  };
  // Read marks may be those of a flag, or as well of plain loads.
  if (old.place->is_vague || side.place->is_vague) {
    if (signals_to(old, side)) Link(*old.operation, *side.operation, side.operation->stamp.moment);
    if (signals_to(side, old)) Link(*side.operation, *old.operation, entry.since);
    return false;
  }
  if (signals_to(old, side))
    flags_.NoteLinkWithHost(*old.operation, *side.operation, side.operation->stamp.moment);
  if (signals_to(side, old)) flags_.NoteLinkWithHost(*side.operation, *old.operation, entry.since);
  return true;
}

void OverlapCheck::Link(const IssuedOperation& signaller, const IssuedOperation& waiter,
                        HostMoment since) {
  if (linked_.emplace(signaller.stamp.moment, waiter.stamp.moment, since).second) {
    flags_.NoteLink(signaller, waiter, since);
  }
}

// An address that was allocated anew between the two is not the same memory.
std::optional<uint64_t> OverlapCheck::FindCommonByte(const TouchedPage& a, const TouchedPage& b,
                                                     const Conflict& conflict) const {
  const HostMoment earlier = conflict.sides[0].operation->stamp.moment;
  const HostMoment later = conflict.sides[1].operation->stamp.moment;
  for (uint32_t line = 0;
       const std::optional<uint32_t> offset = a.bytes.FirstCommon(b.bytes, line);) {
    const uint64_t address = a.page * kShadowPageBytes + *offset;
    if (allocations_.AllocatedAt(address, later) <= earlier) return address;
    line = *offset / kLineBytes + 1;
  }
  return std::nullopt;
}

void OverlapCheck::Hold(Conflict conflict) {
  std::vector<size_t>& alike = held_by_key_[KeyOf(conflict)];
  if (alike.size() < kHeldOfEachKey) {
    alike.push_back(held_.size());
    held_.push_back(std::move(conflict));
  } else {
    conflict.count += held_[alike.back()].count;
    held_[alike.back()] = std::move(conflict);
  }
}

// Once an operation is `settled`, all that started before it finished have been compared.
bool OverlapCheck::IsRipe(const Conflict& conflict, const OrderClock& settled,
                          std::optional<HostMoment> signaller) const {
  const IssuedOperation& earlier = *conflict.sides[0].operation;
  const IssuedOperation& later = *conflict.sides[1].operation;
  return (!signaller.has_value() || *signaller > later.stamp.moment) &&
         (settled.Knows(later.stamp) || !flags_.MayBeLinked(earlier, later)) &&
         (settled.Knows(earlier.stamp) || !flags_.MayBeLinked(later, earlier));
}

void OverlapCheck::Conclude(Conflict conflict) {
  using Verdict = FlagLinks::Verdict;
  const IssuedOperation& earlier = *conflict.sides[0].operation;
  const IssuedOperation& later = *conflict.sides[1].operation;
  const Verdict verdict = std::max(flags_.Judge(earlier, *conflict.sides[0].place, later),
                                   flags_.Judge(later, *conflict.sides[1].place, earlier));
  if (verdict == Verdict::kOrdered) return;
  if (verdict == Verdict::kMaybeOrdered && conflict.kind != HazardKind::kUndecided) {
    if (!FailsRun(conflict.kind)) return;
    conflict.kind = HazardKind::kUndecided;
  }
  result_.conflicts.push_back(std::move(conflict));
}

}  // namespace warpsan
