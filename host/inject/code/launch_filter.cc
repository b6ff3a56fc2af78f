#include "host/inject/code/launch_filter.h"

namespace warpsan {

bool LaunchFilter::SelectsAnyOf(uint64_t module) {
  return !options_.filters_kernels ||
         link_.Ask(protocol::QueryModule{module}).As<protocol::Reply>().ok;
}

bool LaunchFilter::Selects(const char* kernel) {
  if (!options_.filters_kernels || kernel == nullptr) return true;
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = selected_.try_emplace(kernel);
  if (is_new) entry->second = link_.Ask(protocol::QuerySelected{}, kernel).As<protocol::Reply>().ok;
  return entry->second;
}

bool LaunchFilter::IsInRange(uint64_t launch) const {
  return launch >= options_.launch_skip &&
         (options_.launch_count == 0 || launch - options_.launch_skip < options_.launch_count);
}

}  // namespace warpsan
