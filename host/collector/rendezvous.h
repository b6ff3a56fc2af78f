// Where application processes find the collector: a socket in a private directory, and its twin
// outside the file system. A thread of its own lets them in and keeps up the heartbeat, whatever
// the analysis is doing.

#ifndef WARPSAN_HOST_COLLECTOR_RENDEZVOUS_H_
#define WARPSAN_HOST_COLLECTOR_RENDEZVOUS_H_

#include <array>
#include <atomic>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "host/base/posix.h"
#include "host/base/status.h"
#include "host/collector/descendants.h"
#include "host/protocol/channel.h"

namespace warpsan {

// For any thread.
class Rendezvous {
 public:
  static absl::StatusOr<std::unique_ptr<Rendezvous>> Create();
  ~Rendezvous();

  const std::filesystem::path& directory() const { return directory_; }
  void RemoveDirectory() const;

  // Readable when a process has connected.
  int fd() const { return arrivals_.get(); }

  // Of all that have connected by now. Nothing if nobody is waiting.
  std::optional<protocol::Channel> Accept();

  // The heart beats through one long analysis, but stops if this is not called for minutes.
  void NoteProgress() { stalled_beats_ = 0; }

  // Tells every process to stop recording and to wait for the collector no more.
  void Dismiss() { heartbeat_->dismissed = 1; }

  // Whether a process has given up on the collector.
  bool abandoned() const { return heartbeat_->abandoned != 0; }

 private:
  Rendezvous() = default;
  absl::Status Open();
  void Beat(const std::stop_token& stop);
  void LetIn();
  bool IsTrusted(const ucred& peer) const;

  std::filesystem::path directory_;
  std::array<UniqueFd, 2> listeners_;
  UniqueFd arrivals_;
  UniqueFd ended_;  // Wakes the thread.
  UniqueFd page_;
  Mapping<protocol::Heartbeat> heartbeat_;
  Descendants descendants_;
  std::atomic<int> stalled_beats_ = 0;
  std::mutex mutex_;
  std::deque<protocol::Channel> waiting_;
  std::jthread heart_;
};

}  // namespace warpsan

#endif  // WARPSAN_HOST_COLLECTOR_RENDEZVOUS_H_
