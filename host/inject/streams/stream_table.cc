#include "host/inject/streams/stream_table.h"

#include <memory>

namespace warpsan {

StreamTable::StreamTable(const CudaApi& api, StepLog& log) : api_(api), log_(log) {
  if (pthread_key_create(&thread_key_, ThreadEnded) != 0) {
    throw CheckError("the program has used up its thread-specific keys");
  }
}

CUcontext StreamTable::CurrentContext() const {
  CUcontext context = nullptr;
  WARPSAN_CALL(api_, cuCtxGetCurrent, &context);
  return context;
}

const StreamTable::Thread* StreamTable::ThisThread() {
  if (pthread_getspecific(thread_key_) == nullptr)
    pthread_setspecific(thread_key_, new Thread{this});
  return static_cast<Thread*>(pthread_getspecific(thread_key_));
}

template <typename Predicate>
void StreamTable::ForgetIf(Predicate predicate) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(streams_, [&](const auto& entry) {
    if (!predicate(entry.first, entry.second)) return false;
    log_.Tell(Destroyed{SyncObject::Stream(entry.second.id)});
    return true;
  });
}

void StreamTable::ThreadEnded(void* thread) {
  const std::unique_ptr<Thread> ended(static_cast<Thread*>(thread));
  // In the child of a fork, the mutex may be held for good.
  if (!ended->table->log_.alive()) return;
  ended->table->ForgetIf([&](const Key& key, const Stream&) { return key.second == thread; });
}

SyncObject StreamTable::Find(Key key, CUcontext context, StreamKind kind) {
  const CUcontext root = RootOf(context);
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = streams_.try_emplace(key, Stream{last_stream_ + 1, context});
  if (is_new) log_.Tell(StreamCreated{++last_stream_, kind, IdOf(context), IdOf(root)});
  return SyncObject::Stream(entry->second.id);
}

SyncObject StreamTable::StreamOf(CUstream stream) {
  const CUcontext context = CurrentContext();
  if (stream == CU_STREAM_LEGACY) return Find({context, nullptr}, context, StreamKind::kLegacy);
  if (stream == CU_STREAM_PER_THREAD) {
    return Find({context, ThisThread()}, context, StreamKind::kPerThread);
  }
  return Find({nullptr, stream}, context, StreamKind::kBlocking);
}

SyncObject StreamTable::StreamOf(CUstream stream, Sanitizer_StreamHandle handle) {
  if (stream != nullptr) return StreamOf(stream);
  Sanitizer_StreamHandle legacy = nullptr;
  WARPSAN_CALL(api_, sanitizerGetStreamHandle, CurrentContext(), CU_STREAM_LEGACY, &legacy);
  return StreamOf(handle == legacy ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD);
}

bool StreamTable::IsCapturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return api_.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void StreamTable::AddStream(CUstream stream, CUcontext context, bool non_blocking) {
  RemoveStream(stream);
  Find({nullptr, stream}, context != nullptr ? context : CurrentContext(),
       non_blocking ? StreamKind::kNonBlocking : StreamKind::kBlocking);
}

void StreamTable::RemoveStream(CUstream stream) {
  const std::scoped_lock lock(mutex_);
  if (const auto node = streams_.extract({nullptr, stream})) {
    log_.Tell(Destroyed{SyncObject::Stream(node.mapped().id)});
  }
}

void StreamTable::GreenContextCreated(CUcontext green, CUcontext root) {
  const std::scoped_lock lock(mutex_);
  roots_[green] = root;
}

void StreamTable::ContextDestroyed(CUcontext context) {
  ForgetIf([&](const Key&, const Stream& stream) { return stream.context == context; });
  log_.Tell(Destroyed{SyncObject::Context(IdOf(context))});
  const std::scoped_lock lock(mutex_);
  roots_.erase(context);
}

std::optional<CUcontext> StreamTable::ContextOf(CUstream stream) {
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find({nullptr, stream});
  return found != streams_.end() ? std::optional(found->second.context) : std::nullopt;
}

CUcontext StreamTable::RootOf(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  const auto found = roots_.find(context);
  return found != roots_.end() ? found->second : context;
}

}  // namespace warpsan
