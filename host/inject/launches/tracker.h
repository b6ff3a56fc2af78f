// Follows the application's contexts, modules and launches: points each launch at its ring, and
// tells the collector.

#ifndef WARPSAN_HOST_INJECT_LAUNCHES_TRACKER_H_
#define WARPSAN_HOST_INJECT_LAUNCHES_TRACKER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "host/inject/code/patch_switch.h"
#include "host/inject/driver/call_hooks.h"
#include "host/inject/driver/cuda_api.h"
#include "host/inject/launches/launch_steering.h"
#include "host/inject/link/collector_link.h"
#include "host/inject/link/mapped_ring.h"
#include "host/inject/link/step_log.h"
#include "host/inject/streams/stream_table.h"

namespace warpsan {

// For any thread. Methods throw CheckError.
//
// The driver may hold its own locks during a callback, so no CUDA call is made under `mutex_`.
class Tracker {
 public:
  struct Issue {
    SyncObject queue;
    uint64_t stack = 0;
    uint32_t tag = 0;
    bool programmatic = false;
    bool mixes_clusters = false;
    bool follows_recorded = false;  // A node may share its callback data with such a one.
  };

  Tracker(const CudaApi& api, CollectorLink& link, StepLog& log, StreamTable& streams,
          PatchSwitch& patches, LaunchSteering& steering, CallHooks& hooks);

  void ContextDestroyed(CUcontext context);
  void ModuleLoaded(const Sanitizer_ResourceModuleData& data);
  void ModuleUnloading(CUmodule module);

  // The driver holds the stream's lock during Launching, where a call to it can deadlock. So
  // whatever needs the driver is done before, by this, or when the application's call returns.
  void Attach(CUcontext context);

  void Launching(const Sanitizer_LaunchData& data);
  // For a graph's node. With a `refusal`, it is counted as not checked. Returns why it is not, if
  // so.
  std::optional<Gap> Launching(const Sanitizer_LaunchData& data, const Issue& issue,
                               std::optional<Gap> refusal);

  // Tells the patches of a texture object or a surface object.
  void AnnounceImage(CUcontext context, const Image& image);

  // For a stream to wait on. It has no signals if the context cannot be checked.
  SignalPage PageOf(CUcontext context);
  // That of the context which was the last to be attached.
  SignalPage LatestPage();

  // Returns the first of so many consecutive tags.
  uint32_t ReserveTags(uint32_t count) { return next_tag_.fetch_add(count); }

  // A patched kernel may fault unless its callback data is set, if only to null.
  void LeaveUnrecorded(const Sanitizer_LaunchData& data);

 private:
  struct Context {
    Context(uint64_t context_id, const CudaApi& api, CollectorLink& link)
        : id(context_id), ring(api, link) {}

    uint64_t id;
    std::mutex attach_mutex;
    bool tried_to_attach = false;  // Under attach_mutex.
    bool has_launched = false;     // Likewise.
    MappedRing ring;
  };

  struct Kernel {
    uint64_t id = 0;
    std::optional<Gap> refusal;
    bool polls = false;
    uint64_t sides = 0;  // Of the Hold.
  };

  struct Module {
    uint64_t id;
    CUcontext context;
    std::unordered_map<CUfunction, Kernel> kernels;
    bool launched = false;
    std::vector<uint64_t> variables;  // Their addresses, once it has been launched.
  };

  void HookLaunches(CallHooks& hooks);
  void PrepareForLaunch(CUcontext context);
  void PrepareForWait(CUcontext context);
  void LeavingLaunchCall();

  void ContextStarting(CUdevice device);
  std::shared_ptr<Context> ContextOf(CUcontext context);
  void Forget(const Module& module);
  Kernel KernelOf(const Context& context, const Sanitizer_LaunchData& data);
  Kernel Introduce(const Context& context, uint64_t module, const Sanitizer_LaunchData& data);
  void PointAtRing(const Sanitizer_LaunchData& data, const Context& context, const Issue& issue,
                   uint64_t flags);
  std::optional<Gap> StartRecording(const Sanitizer_LaunchData& data, const Issue& issue);
  void AnnounceVariables(CUmodule module, uint64_t id);

  const CudaApi api_;
  CollectorLink& link_;
  StepLog& log_;
  StreamTable& streams_;
  PatchSwitch& patches_;
  LaunchSteering& steering_;
  std::atomic<uint64_t> last_id_ = 0;
  std::atomic<uint64_t> last_launch_ = 0;
  std::atomic<uint32_t> next_tag_ = 1;

  std::mutex mutex_;
  SignalPage latest_page_;
  std::unordered_map<CUcontext, std::shared_ptr<Context>> contexts_;
  std::unordered_map<CUmodule, Module> modules_;  // But for those that patching failed on.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LAUNCHES_TRACKER_H_
