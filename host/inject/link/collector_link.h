// The application's connection to the collector, and the way out when the collector dies, hangs or
// is interrupted: warps are told to stop recording, and every call here fails at once from then on.

#ifndef WARPSAN_HOST_INJECT_LINK_COLLECTOR_LINK_H_
#define WARPSAN_HOST_INJECT_LINK_COLLECTOR_LINK_H_

#include <atomic>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "host/base/posix.h"
#include "host/protocol/channel.h"
#include "shadow/trace/ring.h"

namespace warpsan {

// For any thread. It is never destroyed, as CUDA calls back until the very end of the process.
class CollectorLink {
 public:
  // Null, after a note on stderr, if the collector in `directory` cannot be reached.
  static CollectorLink* Connect(const std::string& directory);

  bool alive() const { return alive_; }

  template <typename Body>
  bool Tell(const Body& body, std::string_view tail = {}) {
    if (!alive_) return false;
    const std::scoped_lock lock(channel_mutex_);
    if (thread_number_ != nullptr) NoteThread();
    return channel_.Send(body, tail);
  }

  // From now on, the collector is told which thread each message is from.
  void TellThreadsApart(uint64_t (*thread_number)()) { thread_number_ = thread_number; }

  // The reply is not ok if the collector is gone.
  template <typename Body>
  protocol::Message Ask(const Body& body, std::string_view tail = {}, int file = -1) {
    if (!alive_) return NoReply();
    const std::scoped_lock lock(channel_mutex_);
    return channel_.Send(body, tail, file) ? channel_.Await().value_or(NoReply()) : NoReply();
  }

  // Until it is forgotten, `signals` gets its stop flag set when the collector is lost.
  void Protect(RingSignals* signals);
  void Forget(RingSignals* signals);

  // For a process that is not to be checked, and so not to be waited for.
  void Leave();

  // In the child of a fork, which must not keep its parent's connection open.
  void CloseInChild();

 private:
  CollectorLink(protocol::Channel channel, Mapping<protocol::Heartbeat> heartbeat)
      : channel_(std::move(channel)), heartbeat_(std::move(heartbeat)) {}

  static protocol::Message NoReply();
  void Watch();
  void NoteThread();

  std::atomic<bool> alive_ = true;
  std::mutex channel_mutex_;
  protocol::Channel channel_;
  uint64_t (*thread_number_)() = nullptr;
  uint64_t last_thread_ = 0;
  Mapping<protocol::Heartbeat> heartbeat_;
  std::mutex signals_mutex_;
  std::set<RingSignals*> signals_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LINK_COLLECTOR_LINK_H_
