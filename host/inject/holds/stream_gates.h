// Holds back a copy or a memset, which has no patch. Its stream first waits for a word in host
// memory, and a thread of ours sets that word after a bounded time.

#ifndef WARPSAN_HOST_INJECT_HOLDS_STREAM_GATES_H_
#define WARPSAN_HOST_INJECT_HOLDS_STREAM_GATES_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "host/inject/driver/call_hooks.h"
#include "host/inject/holds/host_sides.h"
#include "host/inject/launches/launch_steering.h"
#include "host/inject/launches/tracker.h"

namespace warpsan {

// For any thread. It is never destroyed.
class StreamGates {
 public:
  // Its hooks must be added after those that call Transferring.
  StreamGates(const CudaApi& api, StepLog& log, StreamTable& streams, Tracker& tracker,
              LaunchSteering& launches, HostSides& sides, Schedule schedule, CallHooks& hooks);

  // Tells what the call that this thread is in touches.
  void Transferring(const Transferred& transfer);

 private:
  struct Gate;

  void Close(CUstream stream, CUcontext context);
  void Keep(Gate& gate);
  void Follow();

  static thread_local std::shared_ptr<Gate>* current;

  const CudaApi api_;
  StepLog& log_;
  StreamTable& streams_;
  Tracker& tracker_;
  LaunchSteering& launches_;
  HostSides& sides_;
  const Schedule schedule_;
  std::atomic<uint64_t> transfers_ = 0;
  std::atomic<uint32_t> gates_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_HOLDS_STREAM_GATES_H_
