// Takes from the host the right to the pages that it may not use now: to write what the GPU reads,
// and to read or write what the GPU writes. The GPU's own rights do not change.

#ifndef WARPSAN_HOST_WATCH_PAGE_GUARD_H_
#define WARPSAN_HOST_WATCH_PAGE_GUARD_H_

#include <cstdint>
#include <vector>

#include "host/base/range_set.h"

namespace warpsan {

inline constexpr uint64_t kHostPageBytes = 4096;

AddressRange PagesAround(AddressRange range);
AddressRange PagesInside(AddressRange range);

// For one thread at a time. Every page that it is given must be readable and writable.
class PageGuard {
 public:
  bool empty() const { return read_.empty() && written_.empty(); }
  // Whether the system has refused a change. It may have run out of mappings.
  bool has_failed() const { return has_failed_; }
  // Rises whenever a page's protection changes.
  uint64_t version() const { return version_; }

  void Replace(RangeSet read, RangeSet written);
  void Add(AddressRange range, bool is_written);
  void Remove(AddressRange range);

  // The pages around the range are open in between. Loans may overlap.
  void Lend(AddressRange range);
  void TakeBack(AddressRange range);

  // Whether such an access of the host touches a byte in use, and whether its page is closed to it.
  bool Conflicts(AddressRange range, bool writes) const {
    return written_.Overlaps(range) || (writes && read_.Overlaps(range));
  }
  bool Forbids(uint64_t address, bool writes) const {
    const AddressRange byte = {address, address + 1};
    return closed_.Overlaps(byte) || (writes && read_only_.Overlaps(byte));
  }

 private:
  RangeSet PagesOf(const RangeSet& bytes, AddressRange scope) const;
  void Update(AddressRange scope);
  void Protect(const RangeSet& pages, int protection);

  RangeSet read_;
  RangeSet written_;
  std::vector<AddressRange> loans_;
  // These two are of pages, as the system has them.
  RangeSet closed_;
  RangeSet read_only_;
  uint64_t version_ = 0;
  bool has_failed_ = false;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_WATCH_PAGE_GUARD_H_
