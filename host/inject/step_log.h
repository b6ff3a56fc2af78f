// Tells the collector of the host's steps, and gives the streams and call stacks in them their ids.

#ifndef WARPSAN_HOST_INJECT_STEP_LOG_H_
#define WARPSAN_HOST_INJECT_STEP_LOG_H_

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "host/inject/collector_link.h"
#include "host/inject/cuda_api.h"
#include "host/order/steps.h"
#include "host/stacks/stack_table.h"

namespace warpsan {

// A context, an event or a graph goes by its handle, which is not used again until it is destroyed.
inline uint64_t IdOf(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

// For any thread. Methods throw CheckError. It is never destroyed.
class StepLog {
 public:
  StepLog(const CudaApi& api, CollectorLink& link);

  void Tell(const HostStep& step);
  // How many steps the collector has been told of that can lead to a report.
  uint64_t operations() const { return operations_; }
  void CountOperation() { ++operations_; }

  // The calling thread's.
  uint64_t Stack();

  // `stream` is not null.
  Party StreamOf(CUstream stream);
  // As the Sanitizer API names it, which gives null for both default streams.
  Party StreamOf(CUstream stream, Sanitizer_StreamHandle handle);

  // Work that is captured does not run. This calls the driver.
  bool IsCapturing(CUstream stream) const;

  // A null `context` is the current one.
  void AddStream(CUstream stream, CUcontext context, bool non_blocking);
  void RemoveStream(CUstream stream);
  void GreenContextCreated(CUcontext green, CUcontext root);
  void ContextDestroyed(CUcontext context);

  CUcontext CurrentContext() const;
  // The context that a green one is a part of; any other itself.
  CUcontext RootOf(CUcontext context);

 private:
  // A created stream has a handle and no context, a legacy stream the reverse, and a per-thread one
  // its context and its thread.
  using Key = std::pair<CUcontext, const void*>;

  struct Stream {
    uint64_t id;
    CUcontext context;
  };

  struct Thread {
    StepLog* log;
  };

  const Thread* ThisThread();
  static void ThreadEnded(void* thread);
  Party Find(Key key, CUcontext context, StreamKind kind);
  template <typename Predicate>
  void ForgetIf(Predicate predicate);

  const CudaApi api_;
  CollectorLink& link_;
  StackTable stacks_;
  pthread_key_t thread_key_{};
  std::atomic<uint64_t> operations_ = 0;

  std::mutex mutex_;
  uint64_t last_stream_ = 0;
  std::map<Key, Stream> streams_;
  std::map<CUcontext, CUcontext> roots_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STEP_LOG_H_
