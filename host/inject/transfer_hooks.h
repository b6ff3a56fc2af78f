// Follows the copies, memsets and value operations of streams.
//
// The Sanitizer API's callback for a copy lacks the distance between slices, and does not come for
// a batch or a CUDA array. So those calls are read from their arguments.

#ifndef WARPSAN_HOST_INJECT_TRANSFER_HOOKS_H_
#define WARPSAN_HOST_INJECT_TRANSFER_HOOKS_H_

#include <functional>

#include "host/inject/call_hooks.h"
#include "host/inject/step_log.h"

namespace warpsan {

// For any thread.
class TransferHooks {
 public:
  // `waited` runs after a blocking copy that may have gone to the host.
  TransferHooks(StepLog& log, CallHooks& hooks, const std::function<void()>& waited);

  void Copying(const Sanitizer_MemcpyData& data);
  void Setting(const Sanitizer_MemsetData& data);

 private:
  void HookShapedCopies(CallHooks& hooks);
  void HookBatches(CallHooks& hooks);
  void HookValues(CallHooks& hooks);
  static void Replace(CallHooks& hooks, CallHooks::Ids ids, const CallHooks::Handler& handler);

  void Issue(Transferred transfer, Party queue, bool between_contexts = false);
  void IssueAsync(const Transferred& transfer, CUstream stream);
  void IssueSync(Transferred transfer, const DriverCall& call, bool between_contexts = false);

  StepLog& log_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_TRANSFER_HOOKS_H_
