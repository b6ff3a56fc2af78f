#include "host/order/host_uses.h"

#include <algorithm>

namespace warpsan {

bool HostUses::HostSees(uint64_t address, HostMoment moment) const {
  const MemoryKind kind = allocations_.KindAt(address, moment);
  return kind == MemoryKind::kPinned || kind == MemoryKind::kManaged;
}

void HostUses::Add(Stamp transfer, const Box& box, bool writes, const OrderClock& known) {
  if (HostSees(box.region.address, transfer.moment))
    Add(transfer, ExtentOf(box.region, box.width, box.height, box.depth), writes, known);
}

void HostUses::Finish(HostMoment launch, const Footprint* footprint, const OrderClock& known) {
  const auto open = open_.extract(launch);
  if (open.empty() || footprint == nullptr || known.Knows({open.mapped(), launch})) return;
  for (const Touched& touched : *footprint) {
    RangeSet ranges;
    for (const TouchedPage& page : touched.pages) {
      const uint64_t start = page.page * kShadowPageBytes;
      if (!HostSees(start + page.bytes.FirstCommon(page.bytes).value_or(0), launch)) continue;
      for (const auto& [begin, end] : page.bytes.Runs()) ranges.Add({start + begin, start + end});
    }
    ranges.ForEach(AddressRange::All(), [&](AddressRange range) {
      Add({open.mapped(), launch}, range, !touched.place->type.is_load(), known);
    });
  }
}

void HostUses::Add(Stamp stamp, AddressRange range, bool writes, const OrderClock& known) {
  if (latest_.size() > forget_at_) Forget(known);
  HostMoment& latest = latest_[{range, writes, stamp.timeline}];
  latest = std::max(latest, stamp.moment);
}

void HostUses::Forget(const OrderClock& known) {
  std::erase_if(latest_, [&](const auto& use) {
    return known.Knows({std::get<uint32_t>(use.first), use.second});
  });
  forget_at_ = 2 * latest_.size();
}

MemoryInUse HostUses::Find(const OrderClock& known) {
  Forget(known);
  MemoryInUse in_use;
  for (const auto& [use, moment] : latest_)
    (std::get<bool>(use) ? in_use.written : in_use.read).Add(std::get<AddressRange>(use));
  in_use.has_open_launches = std::ranges::any_of(open_, [&](const auto& launch) {
    return !known.Knows({launch.second, launch.first});
  });
  return in_use;
}

}  // namespace warpsan
