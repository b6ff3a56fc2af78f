// Gives the application's streams their ids, and tells the collector when they come and go.

#ifndef WARPSAN_HOST_INJECT_STREAMS_STREAM_TABLE_H_
#define WARPSAN_HOST_INJECT_STREAMS_STREAM_TABLE_H_

#include <pthread.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "host/inject/driver/cuda_api.h"
#include "host/inject/link/step_log.h"

namespace warpsan {

// For any thread. Methods throw CheckError. It is never destroyed.
class StreamTable {
 public:
  StreamTable(const CudaApi& api, StepLog& log);

  // `stream` is not null.
  SyncObject StreamOf(CUstream stream);
  // As the Sanitizer API names it, which gives null for both default streams.
  SyncObject StreamOf(CUstream stream, Sanitizer_StreamHandle handle);

  // Work that is captured does not run. This calls the driver.
  bool IsCapturing(CUstream stream) const;

  // A null `context` is the current one.
  void AddStream(CUstream stream, CUcontext context, bool non_blocking);
  void RemoveStream(CUstream stream);
  void GreenContextCreated(CUcontext green, CUcontext root);
  void ContextDestroyed(CUcontext context);

  CUcontext CurrentContext() const;
  // Nothing for a default stream, which belongs to whichever context is current.
  std::optional<CUcontext> ContextOf(CUstream stream);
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
    StreamTable* table;
  };

  const Thread* ThisThread();
  static void ThreadEnded(void* thread);
  SyncObject Find(Key key, CUcontext context, StreamKind kind);
  template <typename Predicate>
  void ForgetIf(Predicate predicate);

  const CudaApi api_;
  StepLog& log_;
  pthread_key_t thread_key_{};

  std::mutex mutex_;
  uint64_t last_stream_ = 0;
  std::map<Key, Stream> streams_;
  std::map<CUcontext, CUcontext> roots_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_STREAMS_STREAM_TABLE_H_
