#include "host/order/handovers.h"

namespace warpsan {

void Handovers::Leave(uint64_t address, uint64_t size, const OrderClock& past,
                      const OrderClock& host) {
  const uint64_t end = address + size;
  if (end <= address) return;
  for (auto old = ranges_.upper_bound(address); old != ranges_.end() && old->second.begin < end;) {
    if (old->second.begin < address) ranges_[address] = old->second;
    old->second.begin = end;
    old = old->first <= end ? ranges_.erase(old) : ranges_.end();
  }
  ranges_[end] = {address, past};
  if (ranges_.size() < prune_at_) return;
  std::erase_if(ranges_, [&](const auto& entry) { return host.Knows(entry.second.past); });
  prune_at_ = 2 * ranges_.size();
}

OrderClock Handovers::PastOf(uint64_t address, uint64_t size) const {
  OrderClock past;
  for (auto range = ranges_.upper_bound(address);
       range != ranges_.end() && range->second.begin < address + size; ++range) {
    past.Learn(range->second.past);
  }
  return past;
}

}  // namespace warpsan
