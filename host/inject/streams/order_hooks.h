// Follows the calls that make streams and order them: events, synchronization and host functions.

#ifndef WARPSAN_HOST_INJECT_STREAMS_ORDER_HOOKS_H_
#define WARPSAN_HOST_INJECT_STREAMS_ORDER_HOOKS_H_

#include <mutex>
#include <set>

#include "host/inject/driver/call_hooks.h"
#include "host/inject/driver/cuda_api.h"
#include "host/inject/link/step_log.h"
#include "host/inject/streams/stream_table.h"

namespace warpsan {

// For any thread.
class OrderHooks {
 public:
  OrderHooks(const CudaApi& api, StepLog& log, StreamTable& streams, CallHooks& hooks);

  // The driver has made a stream of this context, which is never a green one.
  static void NoteStreamContext(CUcontext context);
  void EventDestroyed(CUevent event);

  // What a wait for the event waits for.
  SyncObject AwaitedBy(CUevent event);

 private:
  void HookStreams(CallHooks& hooks);
  void HookOtherWork(CallHooks& hooks);
  void HookEvents(CallHooks& hooks);
  void HookContexts(CallHooks& hooks);
  void HookHostWaits(CallHooks& hooks);

  SyncObject GreenContext(CUgreenCtx green) const;
  CUcontext ContextOf(CUgreenCtx green) const;
  void Record(CUstream stream, CUevent event, Ordered::Kind kind = Ordered::Kind::kFull);
  void Wait(CUstream stream, SyncObject earlier);
  void WaitOnHost(SyncObject earlier);
  SyncObject WholeContext(CUcontext context);  // Null for the current one.
  void EnqueuingHostFunction(CUstream stream);

  const CudaApi api_;
  StepLog& log_;
  StreamTable& streams_;
  std::mutex mutex_;
  std::set<CUevent> foreign_events_;  // Those that other processes can record.
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STREAMS_ORDER_HOOKS_H_
