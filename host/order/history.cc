#include "host/order/history.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpsan {
namespace {

using Entry = History::Entry;

// Past this many entries in a page, an access replaces those of other places too, where whatever
// conflicts with them conflicts with it. A race is then reported with the latest line only.
constexpr size_t kEntriesKeptApart = 64;

// Past this many of one place and timeline, the oldest are merged.
constexpr size_t kKinKeptApart = 32;

size_t BytesOf(const IssuedOperation& operation) {
  const size_t timelines = operation.past.size() + operation.past_at_start().size();
  return sizeof(operation) + operation.kernel.size() + timelines * sizeof(HostMoment);
}

size_t BytesOf(const Entry& entry) {
  return sizeof(Entry) + entry.touched.bytes.heap_bytes() + entry.share;
}

size_t BytesOf(const std::vector<Entry>& entries) {
  size_t bytes = 0;
  for (const Entry& entry : entries) bytes += BytesOf(entry);
  return bytes;
}

bool AreKin(const Entry& a, const Entry& b) {
  return a.place == b.place && a.operation->stamp.timeline == b.operation->stamp.timeline;
}

// A strong access may be a signal or a wait, which is kept for that reason. And a store of one
// value is no race with another of the same.
bool Subsumes(const Entry& later, const Entry& earlier) {
  const AccessType a = later.place->type;
  const AccessType b = earlier.place->type;
  return a.is_plain() && b.is_plain() &&
         (b.is_load() || (a.is_store() && (!later.touched.value.has_value() ||
                                           later.touched.value == earlier.touched.value)));
}

bool MayReplace(const Entry& later, const Entry& earlier, bool crowded, bool overtakes) {
  // An operation that is overtaken may have used the freed memory, and what came after is not that.
  if (overtakes && earlier.operation->kind == OperationKind::kFree) return false;
  // A signal may be for the earlier wait, which only `since` can tell of.
  if (earlier.place->observes) return AreKin(later, earlier);
  return later.place == earlier.place || (crowded && Subsumes(later, earlier));
}

}  // namespace

std::span<const Entry> History::EntriesOf(uint64_t page) const {
  const auto found = pages_.find(page);
  return found != pages_.end() ? std::span(found->second) : std::span<const Entry>();
}

void History::Add(const std::shared_ptr<const IssuedOperation>& operation, Footprint footprint,
                  bool overtakes) {
  added_.Learn(operation->stamp);
  size_t pages = 0;
  for (const Touched& touched : footprint) pages += touched.pages.size();
  const auto share = static_cast<uint32_t>(BytesOf(*operation) / std::max<size_t>(pages, 1));
  for (Touched& touched : footprint) {
    for (TouchedPage& page : touched.pages) {
      Add({operation, operation, operation->stamp.moment, touched.place, std::move(page), share},
          overtakes);
    }
  }
}

void History::Add(Entry entry, bool overtakes) {
  std::vector<Entry>& entries = pages_[entry.touched.page];
  bytes_ -= BytesOf(entries);
  const bool crowded = entries.size() > kEntriesKeptApart;
  for (Entry& old : entries) {
    if (entry.operation->past.Knows(old.last->stamp) &&
        MayReplace(entry, old, crowded, overtakes) &&
        old.touched.bytes.Remove(entry.touched.bytes)) {
      old.touched.digest.reset();
      if (AreKin(entry, old)) entry.since = std::min(entry.since, old.since);
    }
  }
  std::erase_if(entries, [&](const Entry& old) {
    return old.touched.bytes.empty() || settled_.Knows(old.last->stamp);
  });
  if (entries.size() >= kKinKeptApart) MergeOldest(entries, entry);
  entries.push_back(std::move(entry));
  bytes_ += BytesOf(entries);
}

void History::MergeOldest(std::vector<Entry>& entries, const Entry& kin) {
  const auto is_kin = [&](const Entry& entry) { return AreKin(entry, kin); };
  if (std::cmp_less(std::ranges::count_if(entries, is_kin), kKinKeptApart)) return;
  const auto first = std::ranges::find_if(entries, is_kin);
  const auto second = std::find_if(std::next(first), entries.end(), is_kin);
  first->last = second->last;
  first->since = std::min(first->since, second->since);
  first->touched.bytes.Add(second->touched.bytes);
  first->touched.digest.reset();
  if (first->touched.value != second->touched.value) first->touched.value.reset();
  entries.erase(second);
}

void History::Retire(const OrderClock& settled) {
  settled_ = settled;
  if (bytes_ < sweep_at_ && !settled.Knows(added_)) return;
  bytes_ = 0;
  for (auto& [page, entries] : pages_) {
    std::erase_if(entries, [&](const Entry& entry) { return settled.Knows(entry.last->stamp); });
    bytes_ += BytesOf(entries);
  }
  absl::erase_if(pages_, [](const auto& page) { return page.second.empty(); });
  pages_.rehash(0);
  sweep_at_ = bytes_ + bytes_ / 2;
}

}  // namespace warpsan
