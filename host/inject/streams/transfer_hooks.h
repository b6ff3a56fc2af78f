// Follows the copies, memsets and value operations of streams.
//
// The Sanitizer API's callback for a copy lacks the distance between slices, and does not come for
// a batch or a CUDA array. So those calls are read from their arguments.

#ifndef WARPSAN_HOST_INJECT_STREAMS_TRANSFER_HOOKS_H_
#define WARPSAN_HOST_INJECT_STREAMS_TRANSFER_HOOKS_H_

#include <functional>
#include <utility>

#include "host/inject/driver/call_hooks.h"
#include "host/inject/driver/cuda_api.h"
#include "host/inject/link/step_log.h"
#include "host/inject/streams/stream_table.h"

namespace warpsan {

// For any thread.
class TransferHooks {
 public:
  TransferHooks(const CudaApi& api, StepLog& log, StreamTable& streams, CallHooks& hooks);

  void Copying(const Sanitizer_MemcpyData& data);
  void Setting(const Sanitizer_MemsetData& data);

  // It hears of each transfer, in the thread that issues it. Set it before the first.
  void Listen(std::function<void(const Transferred&)> listener) { listener_ = std::move(listener); }

 private:
  void HookShapedCopies(CallHooks& hooks);
  void HookArrayCopies(CallHooks& hooks);
  void HookBatches(CallHooks& hooks);
  void HookValues(CallHooks& hooks);
  void HookSynchronousCalls(CallHooks& hooks);
  bool IsMadeToWait(const Transferred& transfer) const;
  static void Replace(CallHooks& hooks, CallHooks::Ids ids, const CallHooks::Handler& handler);

  void Issue(Transferred transfer, SyncObject queue);
  void IssueAsync(const Transferred& transfer, CUstream stream);
  void IssueSync(Transferred transfer, const DriverCall& call);

  const CudaApi api_;
  StepLog& log_;
  StreamTable& streams_;
  std::function<void(const Transferred&)> listener_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STREAMS_TRANSFER_HOOKS_H_
