// Names the allocation that held an address at a given moment. Operations are analysed after the
// fact, so a freed allocation is kept while one from before the free is open.

#ifndef WARPSAN_HOST_ORDER_ALLOCATION_MAP_H_
#define WARPSAN_HOST_ORDER_ALLOCATION_MAP_H_

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "host/order/clock.h"
#include "host/report/report.h"

namespace warpsan {

struct Allocation {
  uint64_t address = 0;
  uint64_t size = 0;
  MemoryKind kind = MemoryKind::kUnknown;
  std::string name;  // Of a variable, mangled.
  uint64_t stack = 0;
};

// An allocation exists at the moments of its making and its freeing too.
class AllocationMap {
 public:
  // Whatever it overlaps is freed.
  void Add(const Allocation& allocation, HostMoment now);
  // Returns its size, or 0 if none starts there.
  uint64_t Remove(uint64_t address, HostMoment now);

  // No earlier moment will be asked about again.
  void ForgetBefore(HostMoment moment);

  ReportedMemory Describe(uint64_t address, HostMoment moment) const;
  MemoryKind KindAt(uint64_t address, HostMoment moment) const;
  // 0 if it is not known.
  HostMoment AllocatedAt(uint64_t address, HostMoment moment) const;

 private:
  struct Entry : Allocation {
    HostMoment allocated_at = 0;
    HostMoment freed_at = 0;
  };

  const Entry* Find(uint64_t address, HostMoment moment) const;

  std::map<uint64_t, Entry> live_;  // By address.
  std::deque<Entry> freed_;         // In the order of freeing.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_ALLOCATION_MAP_H_
