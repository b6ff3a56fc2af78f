// Keeps the AccessWatch up to date with what the program issues and waits for, and tells the
// collector what the watch sees.

#ifndef WARPSAN_HOST_INJECT_PINNED_HOST_MEMORY_H_
#define WARPSAN_HOST_INJECT_PINNED_HOST_MEMORY_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <utility>

#include "host/inject/link/collector_link.h"
#include "host/inject/link/step_log.h"
#include "host/watch/access_watch.h"

namespace warpsan {

// For any thread. It is never destroyed.
class HostMemory final : private StepLog::Listener, private AccessWatch::Listener {
 public:
  // The driver's own accesses, and those of the functions that it calls, are not watched.
  HostMemory(CollectorLink& link, StepLog& log, AddressRange driver_code);

  AccessWatch& watch() { return watch_; }

  // It runs before each access that is noted. Set it before the first.
  using AccessHook = std::function<void(uint64_t stack, const AccessWatch::Access&)>;
  void BeforeAccess(AccessHook hook) { before_access_ = std::move(hook); }

 private:
  static constexpr int kLongestWaitMilliseconds = 256;

  void OnStep(const HostStep& step) override;
  void OnLaunch() override;
  void OnAllocation(const protocol::Allocate& allocation, bool is_variable) override;
  void OnFree(uint64_t address) override { watch_.RemoveMemory(address); }
  void Settle() override;

  bool IsProgramRunning() override;
  void Note(const AccessWatch::Access& access) override;
  void AwaitLaunches() override;

  void FindPointersInUpload(const Transferred& transfer);
  void Refresh();
  void Check(bool is_watching);

  CollectorLink& link_;
  StepLog& log_;
  const AddressRange driver_code_;
  AccessWatch watch_;
  AccessHook before_access_;
  std::mutex update_mutex_;  // Keeps an old answer of the collector from undoing a later operation.
  std::atomic<bool> watches_too_little_ = false;
  // It falls where launches wait for the host, so that waiting for them is in vain.
  std::atomic<int> wait_milliseconds_ = kLongestWaitMilliseconds;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_PINNED_HOST_MEMORY_H_
