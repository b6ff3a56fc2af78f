#include "host/watch/page_guard.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace warpsan {
namespace {

uint64_t StartOfPage(uint64_t address) { return address & ~(kHostPageBytes - 1); }

uint64_t EndOfPage(uint64_t address) {
  return std::max(StartOfPage(address), StartOfPage(address + kHostPageBytes - 1));
}

RangeSet Without(RangeSet set, const RangeSet& other, AddressRange scope) {
  set.Remove(other, scope);
  return set;
}

}  // namespace

AddressRange PagesAround(AddressRange range) {
  return range.empty() ? range : AddressRange{StartOfPage(range.begin), EndOfPage(range.end)};
}

AddressRange PagesInside(AddressRange range) {
  return {EndOfPage(range.begin), StartOfPage(range.end)};
}

void PageGuard::Replace(RangeSet read, RangeSet written) {
  read_ = std::move(read);
  written_ = std::move(written);
  Update(AddressRange::All());
}

void PageGuard::Add(AddressRange range, bool is_written) {
  (is_written ? written_ : read_).Add(range);
  Update(range);
}

void PageGuard::Remove(AddressRange range) {
  read_.Remove(range);
  written_.Remove(range);
  Update(range);
}

void PageGuard::Lend(AddressRange range) {
  loans_.push_back(PagesAround(range));
  Update(range);
}

void PageGuard::TakeBack(AddressRange range) {
  loans_.erase(std::ranges::find(loans_, PagesAround(range)));
  Update(range);
}

RangeSet PageGuard::PagesOf(const RangeSet& bytes, AddressRange scope) const {
  RangeSet pages;
  bytes.ForEach(scope, [&](AddressRange range) { pages.Add(PagesAround(range)); });
  for (const AddressRange loan : loans_) pages.Remove(loan);
  return pages;
}

void PageGuard::Update(AddressRange scope) {
  scope = PagesAround(scope);
  const RangeSet closed = PagesOf(written_, scope);
  const RangeSet read_only = Without(PagesOf(read_, scope), closed, scope);
  RangeSet guarded_before;
  guarded_before.Add(closed_, scope);
  guarded_before.Add(read_only_, scope);
  Protect(Without(Without(guarded_before, closed, scope), read_only, scope),
          PROT_READ | PROT_WRITE);
  Protect(Without(closed, closed_, scope), PROT_NONE);
  Protect(Without(read_only, read_only_, scope), PROT_READ);
  closed_.Remove(scope);
  closed_.Add(closed, scope);
  read_only_.Remove(scope);
  read_only_.Add(read_only, scope);
}

void PageGuard::Protect(const RangeSet& pages, int protection) {
  pages.ForEach(AddressRange::All(), [&](AddressRange range) {
    ++version_;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    has_failed_ |= mprotect(reinterpret_cast<void*>(range.begin), range.size(), protection) != 0;
  });
}

}  // namespace warpsan
