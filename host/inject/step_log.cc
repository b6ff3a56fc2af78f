#include "host/inject/step_log.h"

#include <memory>

namespace warpsan {

StepLog::StepLog(const CudaApi& api, CollectorLink& link) : api_(api), link_(link) {
  if (pthread_key_create(&thread_key_, ThreadEnded) != 0) {
    throw CheckError("the program has used up its thread-specific keys");
  }
}

void StepLog::Tell(const HostStep& step) {
  link_.Tell(protocol::StepTaken{step});
  if (std::holds_alternative<Transferred>(step)) CountOperation();
}

uint64_t StepLog::Stack() {
  return stacks_.Capture(
      [this](uint64_t id, std::string_view encoded) { link_.Tell(protocol::Stack{id}, encoded); });
}

CUcontext StepLog::CurrentContext() const {
  CUcontext context = nullptr;
  WARPSAN_CALL(api_, cuCtxGetCurrent, &context);
  return context;
}

const StepLog::Thread* StepLog::ThisThread() {
  if (pthread_getspecific(thread_key_) == nullptr)
    pthread_setspecific(thread_key_, new Thread{this});
  return static_cast<Thread*>(pthread_getspecific(thread_key_));
}

template <typename Predicate>
void StepLog::ForgetIf(Predicate predicate) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(streams_, [&](const auto& entry) {
    if (!predicate(entry.first, entry.second)) return false;
    Tell(Destroyed{Party::Stream(entry.second.id)});
    return true;
  });
}

void StepLog::ThreadEnded(void* thread) {
  const std::unique_ptr<Thread> ended(static_cast<Thread*>(thread));
  // In the child of a fork, the mutex may be held for good.
  if (!ended->log->link_.alive()) return;
  ended->log->ForgetIf([&](const Key& key, const Stream&) { return key.second == thread; });
}

Party StepLog::Find(Key key, CUcontext context, StreamKind kind) {
  const CUcontext root = RootOf(context);
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = streams_.try_emplace(key, Stream{last_stream_ + 1, context});
  if (is_new) Tell(StreamCreated{++last_stream_, kind, IdOf(context), IdOf(root)});
  return Party::Stream(entry->second.id);
}

Party StepLog::StreamOf(CUstream stream) {
  const CUcontext context = CurrentContext();
  if (stream == CU_STREAM_LEGACY) return Find({context, nullptr}, context, StreamKind::kLegacy);
  if (stream == CU_STREAM_PER_THREAD) {
    return Find({context, ThisThread()}, context, StreamKind::kPerThread);
  }
  return Find({nullptr, stream}, context, StreamKind::kBlocking);
}

Party StepLog::StreamOf(CUstream stream, Sanitizer_StreamHandle handle) {
  if (stream != nullptr) return StreamOf(stream);
  Sanitizer_StreamHandle legacy = nullptr;
  WARPSAN_CALL(api_, sanitizerGetStreamHandle, CurrentContext(), CU_STREAM_LEGACY, &legacy);
  return StreamOf(handle == legacy ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD);
}

bool StepLog::IsCapturing(CUstream stream) const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return api_.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void StepLog::AddStream(CUstream stream, CUcontext context, bool non_blocking) {
  RemoveStream(stream);
  Find({nullptr, stream}, context != nullptr ? context : CurrentContext(),
       non_blocking ? StreamKind::kNonBlocking : StreamKind::kBlocking);
}

void StepLog::RemoveStream(CUstream stream) {
  const std::scoped_lock lock(mutex_);
  if (const auto node = streams_.extract({nullptr, stream})) {
    Tell(Destroyed{Party::Stream(node.mapped().id)});
  }
}

void StepLog::GreenContextCreated(CUcontext green, CUcontext root) {
  const std::scoped_lock lock(mutex_);
  roots_[green] = root;
}

void StepLog::ContextDestroyed(CUcontext context) {
  ForgetIf([&](const Key&, const Stream& stream) { return stream.context == context; });
  Tell(Destroyed{Party::Context(IdOf(context))});
  const std::scoped_lock lock(mutex_);
  roots_.erase(context);
}

CUcontext StepLog::RootOf(CUcontext context) {
  const std::scoped_lock lock(mutex_);
  const auto found = roots_.find(context);
  return found != roots_.end() ? found->second : context;
}

}  // namespace warpsan
