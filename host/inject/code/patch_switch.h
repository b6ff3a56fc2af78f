// Keeps a module patched for the launches that are checked, and unpatched for those that the filter
// leaves out: even patches that record nothing make a kernel tens of times slower.
//
// A change waits for the context's work, which may in turn wait for the launch that is being made.
// So it is made only once the context is seen to be idle, and that wait has an end. A graph would
// not survive a change, so all modules are patched for good before the first one is made.

#ifndef WARPSAN_HOST_INJECT_CODE_PATCH_SWITCH_H_
#define WARPSAN_HOST_INJECT_CODE_PATCH_SWITCH_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "host/inject/code/launch_filter.h"
#include "host/inject/code/patcher.h"
#include "host/inject/driver/call_hooks.h"
#include "host/inject/link/collector_link.h"

namespace warpsan {

// For any thread. Methods throw CheckError.
class PatchSwitch {
 public:
  PatchSwitch(const CudaApi& api, CollectorLink& link, LaunchFilter& filter, bool is_steered,
              CallHooks& hooks);

  // The collector has been given it as `id`. It is never patched if the filter selects none of it.
  void ModuleLoaded(CUcontext context, CUmodule module, uint64_t id, bool has_beacons);
  void OwnModuleLoaded(CUcontext context, CUmodule module) {
    patcher_.Patch(context, module, false);
  }
  void ModuleUnloading(CUmodule module);
  void ContextDestroyed(CUcontext context);

  // Whether the launch that this thread is making is to be checked. It counts against the filter.
  bool Admit(CUmodule module, const char* kernel);

 private:
  using Clock = std::chrono::steady_clock;

  struct Module {
    CUcontext context;
    uint64_t id;
    bool has_beacons;
    std::atomic<bool> patched = true;
    std::unordered_map<CUfunction, bool> may_wait;  // Under gate_.
  };

  std::shared_ptr<Module> Find(CUmodule module);
  void EnterLaunch(CUfunction function);
  void PassGate();
  void Spare(CUmodule handle, Module& module, CUfunction function, const char* name);
  void Restore(CUmodule handle, Module& module);
  void RestoreAllForGood();
  bool AwaitIdle(CUcontext context, Clock::duration patience);

  const CudaApi api_;
  CollectorLink& link_;
  LaunchFilter& filter_;
  Patcher patcher_;

  std::mutex gate_;  // Holds new launches back during a change.
  std::atomic<bool> fixed_ = false;
  std::atomic<int> launching_ = 0;  // Threads that are past the gate.
  Clock::time_point start_ = Clock::now();
  Clock::duration wasted_{};  // On changes, and on waits in vain. Under gate_.

  std::mutex mutex_;
  std::unordered_map<CUmodule, std::shared_ptr<Module>> modules_;  // Those that may be needed.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_CODE_PATCH_SWITCH_H_
