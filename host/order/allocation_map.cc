#include "host/order/allocation_map.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace warpsan {
namespace {

// A launch that never ends must not make the list grow with the run.
constexpr size_t kMaxFreed = 1 << 16;

}  // namespace

void AllocationMap::Add(const Allocation& allocation, HostMoment now) {
  auto old = live_.upper_bound(allocation.address);
  if (old != live_.begin() &&
      allocation.address - std::prev(old)->first < std::prev(old)->second.size) {
    Remove(std::prev(old)->first, now - 1);
  }
  while (old != live_.end() && old->first - allocation.address < allocation.size) {
    Remove(old++->first, now - 1);
  }
  // A variable is announced only after its module's first launch.
  live_[allocation.address] = {allocation, allocation.name.empty() ? now : 0};
}

uint64_t AllocationMap::Remove(uint64_t address, HostMoment now) {
  auto node = live_.extract(address);
  if (node.empty()) return 0;
  node.mapped().freed_at = now;
  if (freed_.size() == kMaxFreed) freed_.pop_front();
  return freed_.emplace_back(std::move(node.mapped())).size;
}

void AllocationMap::ForgetBefore(HostMoment moment) {
  while (!freed_.empty() && freed_.front().freed_at < moment) freed_.pop_front();
}

const AllocationMap::Entry* AllocationMap::Find(uint64_t address, HostMoment moment) const {
  const auto holds = [&](const Entry& entry) {
    return address - entry.address < entry.size && entry.allocated_at <= moment;
  };
  const auto after = live_.upper_bound(address);
  const Entry* live = after != live_.begin() && holds(std::prev(after)->second)
                          ? &std::prev(after)->second
                          : nullptr;
  if (live != nullptr && live->allocated_at != 0) return live;
  const auto freed = std::find_if(std::ranges::lower_bound(freed_, moment, {}, &Entry::freed_at),
                                  freed_.end(), holds);
  return freed != freed_.end() ? &*freed : live;
}

ReportedMemory AllocationMap::Describe(uint64_t address, HostMoment moment) const {
  const Entry* entry = Find(address, moment);
  if (entry == nullptr) return {.address = address};
  return {.kind = entry->kind,
          .address = address,
          .offset = address - entry->address,
          .allocation_size = entry->size,
          .variable = entry->name,
          .stack = entry->stack};
}

MemoryKind AllocationMap::KindAt(uint64_t address, HostMoment moment) const {
  const Entry* entry = Find(address, moment);
  return entry != nullptr ? entry->kind : MemoryKind::kUnknown;
}

HostMoment AllocationMap::AllocatedAt(uint64_t address, HostMoment moment) const {
  const Entry* entry = Find(address, moment);
  return entry != nullptr ? entry->allocated_at : 0;
}

}  // namespace warpsan
