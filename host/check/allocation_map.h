// Names the allocation that held an address when a launch was made. Records are analysed after the
// fact, so a freed allocation is kept while a launch from before the free is open.

#ifndef WARPSAN_HOST_CHECK_ALLOCATION_MAP_H_
#define WARPSAN_HOST_CHECK_ALLOCATION_MAP_H_

#include <cstdint>
#include <deque>
#include <map>

#include "host/check/events.h"
#include "host/report/report.h"

namespace warpsan {

// Times are launch numbers: `last_launch` is that of the latest launch so far.
class AllocationMap {
 public:
  void Add(const Allocated& allocation, uint64_t last_launch);
  void Remove(uint64_t address, uint64_t last_launch);

  // No launch before `launch` will be asked about again.
  void ForgetBefore(uint64_t launch);

  ReportedMemory Describe(uint64_t address, uint64_t launch) const;

 private:
  struct Entry {
    Allocated allocation;
    uint64_t allocated_after;
    uint64_t freed_after = 0;
  };

  std::map<uint64_t, Entry> live_;  // By address.
  std::deque<Entry> freed_;         // In the order of freeing.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_CHECK_ALLOCATION_MAP_H_
