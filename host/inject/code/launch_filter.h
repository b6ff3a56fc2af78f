// Decides which launches the options select.

#ifndef WARPSAN_HOST_INJECT_CODE_LAUNCH_FILTER_H_
#define WARPSAN_HOST_INJECT_CODE_LAUNCH_FILTER_H_

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>

#include "host/inject/link/collector_link.h"

namespace warpsan {

// For any thread.
class LaunchFilter {
 public:
  LaunchFilter(CollectorLink& link, const protocol::Welcome& options)
      : link_(link), options_(options) {}

  // Whether it may leave out anything at all.
  bool active() const {
    return options_.filters_kernels || options_.launch_skip + options_.launch_count != 0;
  }

  // Of a module that the collector has just been given.
  bool SelectsAnyOf(uint64_t module);

  // Admit counts the launch, and WouldAdmit does not.
  bool Admit(const char* kernel) { return Selects(kernel) && IsInRange(launches_++); }
  bool WouldAdmit(const char* kernel) { return Selects(kernel) && IsInRange(launches_); }

 private:
  bool Selects(const char* kernel);
  bool IsInRange(uint64_t launch) const;

  CollectorLink& link_;
  const protocol::Welcome options_;
  std::atomic<uint64_t> launches_ = 0;  // Of selected kernels.
  std::mutex mutex_;
  std::unordered_map<std::string, bool> selected_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_CODE_LAUNCH_FILTER_H_
