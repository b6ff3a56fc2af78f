#include "host/check/allocation_map.h"

#include <iterator>

namespace warpsan {
namespace {

// A launch that never ends must not make the list grow with the run.
constexpr size_t kMaxFreed = 1 << 16;

}  // namespace

void AllocationMap::Add(const Allocated& allocation, uint64_t last_launch) {
  Remove(allocation.address, last_launch);
  // A variable is announced only after its module's first launch.
  const bool is_variable = allocation.kind == MemoryKind::kVariable;
  live_[allocation.address] = {allocation, is_variable ? 0 : last_launch};
}

void AllocationMap::Remove(uint64_t address, uint64_t last_launch) {
  auto node = live_.extract(address);
  if (node.empty() || node.mapped().allocated_after == last_launch) return;
  node.mapped().freed_after = last_launch;
  freed_.push_back(node.mapped());
  if (freed_.size() > kMaxFreed) freed_.pop_front();
}

void AllocationMap::ForgetBefore(uint64_t launch) {
  while (!freed_.empty() && freed_.front().freed_after < launch) freed_.pop_front();
}

ReportedMemory AllocationMap::Describe(uint64_t address, uint64_t launch) const {
  const auto holds = [&](const Entry& entry) {
    return address - entry.allocation.address < entry.allocation.size &&
           entry.allocated_after < launch;
  };
  const auto describe = [&](const Entry& entry) -> ReportedMemory {
    const Allocated& allocation = entry.allocation;
    return {allocation.kind, address, address - allocation.address, allocation.size,
            allocation.name};
  };
  for (const Entry& entry : freed_) {
    if (launch <= entry.freed_after && holds(entry)) return describe(entry);
  }
  const auto after = live_.upper_bound(address);
  if (after != live_.begin() && holds(std::prev(after)->second)) {
    return describe(std::prev(after)->second);
  }
  return {.address = address};
}

}  // namespace warpsan
