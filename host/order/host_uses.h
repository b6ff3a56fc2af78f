// Which pinned and managed memory the operations use that the host has not waited for. The injected
// library guards those pages.

#ifndef WARPSAN_HOST_ORDER_HOST_USES_H_
#define WARPSAN_HOST_ORDER_HOST_USES_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <tuple>

#include "host/base/range_set.h"
#include "host/events/memory_in_use.h"
#include "host/order/allocation_map.h"
#include "host/order/clock.h"
#include "host/order/operation.h"
#include "host/order/region_pages.h"

namespace warpsan {

// Its ranges may take in small gaps. In each method, `known` is what the host has waited for.
class HostUses {
 public:
  // `allocations` outlives it.
  explicit HostUses(const AllocationMap& allocations) : allocations_(allocations) {}

  void Add(Stamp transfer, const Box& box, bool writes, const OrderClock& known);
  void Begin(Stamp launch) { open_[launch.moment] = launch.timeline; }
  void Finish(HostMoment launch, const Footprint* footprint, const OrderClock& known);

  MemoryInUse Find(const OrderClock& known);

 private:
  bool HostSees(uint64_t address, HostMoment moment) const;
  void Add(Stamp stamp, AddressRange range, bool writes, const OrderClock& known);
  void Forget(const OrderClock& known);

  const AllocationMap& allocations_;
  std::map<HostMoment, uint32_t> open_;  // The timelines of unfinished launches.
  // The latest operation that has read or written a range, for each timeline.
  std::map<std::tuple<AddressRange, bool, uint32_t>, HostMoment> latest_;
  size_t forget_at_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_ORDER_HOST_USES_H_
