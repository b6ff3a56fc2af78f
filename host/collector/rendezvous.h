// The private directory where application processes find the collector: its socket and its
// heartbeat.

#ifndef WARPSAN_HOST_COLLECTOR_RENDEZVOUS_H_
#define WARPSAN_HOST_COLLECTOR_RENDEZVOUS_H_

#include <atomic>
#include <filesystem>
#include <memory>
#include <thread>

#include "host/base/posix.h"
#include "host/base/status.h"
#include "host/protocol/messages.h"

namespace warpsan {

class Rendezvous {
 public:
  static absl::StatusOr<std::unique_ptr<Rendezvous>> Create();
  ~Rendezvous();

  const std::filesystem::path& directory() const { return directory_; }

  // Readable when a process has connected.
  int fd() const { return listener_.get(); }

  // Not valid if nobody is waiting.
  UniqueFd Accept() const;

  // The heart beats through one long analysis, but stops if this is not called for minutes.
  void NoteProgress() { stalled_beats_ = 0; }

  // Whether a process has given up on the collector.
  bool abandoned() const { return heartbeat_->abandoned != 0; }

 private:
  Rendezvous() = default;
  absl::Status Listen();
  absl::Status StartHeartbeat();

  std::filesystem::path directory_;
  UniqueFd listener_;
  Mapping<protocol::Heartbeat> heartbeat_;
  std::atomic<int> stalled_beats_ = 0;
  std::jthread heart_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_RENDEZVOUS_H_
