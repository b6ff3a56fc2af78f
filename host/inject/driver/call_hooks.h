// Runs handlers at the two ends of the application's calls to the driver.
//
// Streams and events are followed through these calls, whose arguments are a stable interface. The
// Sanitizer API's own structures for them differ between its releases, and it has no callback for a
// query or a wait-value.

#ifndef WARPSAN_HOST_INJECT_DRIVER_CALL_HOOKS_H_
#define WARPSAN_HOST_INJECT_DRIVER_CALL_HOOKS_H_

#include <cuda.h>
#include <sanitizer.h>
// It uses types that sanitizer.h declares.
#include <generated_cuda_meta.h>

#include <functional>
#include <initializer_list>
#include <unordered_map>
#include <vector>

#define WARPSAN_ID(call) SANITIZER_CBID_DRIVER_API_##call
// A call and its twin for programs whose default stream is the per-thread one.
#define WARPSAN_ASYNC_IDS(call) \
  SANITIZER_CBID_DRIVER_API_##call, SANITIZER_CBID_DRIVER_API_##call##_ptsz
#define WARPSAN_SYNC_IDS(call) \
  SANITIZER_CBID_DRIVER_API_##call, SANITIZER_CBID_DRIVER_API_##call##_ptds

namespace warpsan {

// The last call of CUDA 13.0.
inline constexpr Sanitizer_CallbackId kLastKnownCall = 806;

// cuLaunchHostFunc_v2, which the header of release 13.0 lacks. Its per-thread twin comes next.
inline constexpr Sanitizer_CallbackId kLaunchHostFunc2 = 831;

// Besides launches, these may put work into a stream that waits for a later launch.
inline constexpr std::initializer_list<Sanitizer_CallbackId> kWaitCalls = {
    WARPSAN_ASYNC_IDS(cuStreamWaitValue32),
    WARPSAN_ASYNC_IDS(cuStreamWaitValue32_v2),
    WARPSAN_ASYNC_IDS(cuStreamWaitValue64),
    WARPSAN_ASYNC_IDS(cuStreamWaitValue64_v2),
    WARPSAN_ASYNC_IDS(cuStreamBatchMemOp),
    WARPSAN_ASYNC_IDS(cuStreamBatchMemOp_v2),
    WARPSAN_ASYNC_IDS(cuStreamAddCallback),
    WARPSAN_ASYNC_IDS(cuLaunchHostFunc),
    kLaunchHostFunc2,
    kLaunchHostFunc2 + 1,
    WARPSAN_ASYNC_IDS(cuWaitExternalSemaphoresAsync)};

class DriverCall {
 public:
  explicit DriverCall(const Sanitizer_CallbackData& data) : data_(data) {}

  template <typename Arguments>
  const Arguments& As() const {
    return *static_cast<const Arguments*>(data_.functionParams);
  }

  const char* name() const { return data_.functionName; }
  CUcontext context() const { return data_.context; }
  // Only once it has returned.
  CUresult result() const { return *static_cast<const CUresult*>(data_.functionReturnValue); }

  // `stream`, or for null the default stream that this call means.
  CUstream Resolve(CUstream stream) const;

 private:
  const Sanitizer_CallbackData& data_;
};

// Handlers are added before the first call. Those of one call run in the order of their adding.
class CallHooks {
 public:
  using Ids = std::initializer_list<Sanitizer_CallbackId>;
  using Handler = std::function<void(const DriverCall&)>;

  void OnEntry(Ids ids, const Handler& handler) { Add(ids, When::kEntry, handler); }
  void OnExit(Ids ids, const Handler& handler) { Add(ids, When::kExit, handler); }
  void OnSuccess(Ids ids, const Handler& handler) { Add(ids, When::kSuccess, handler); }

  // For the calls that later releases of CUDA add, unless they have handlers of their own.
  void OnSuccessOfLaterCall(const Handler& handler) {
    of_later_calls_ = {{When::kSuccess, handler}};
  }
  // For each call that has other handlers.
  void OnFailure(Handler handler) { on_failure_ = std::move(handler); }

  bool Follows(Sanitizer_CallbackId id) const {
    return id > kLastKnownCall || handlers_.contains(id);
  }
  void Run(Sanitizer_CallbackId id, const Sanitizer_CallbackData& data) const;

 private:
  enum class When : uint8_t { kEntry, kExit, kSuccess };

  using Handlers = std::vector<std::pair<When, Handler>>;

  void Add(Ids ids, When when, const Handler& handler);

  std::unordered_map<Sanitizer_CallbackId, Handlers> handlers_;
  Handlers of_later_calls_;
  Handler on_failure_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_DRIVER_CALL_HOOKS_H_
