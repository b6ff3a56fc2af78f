#include "host/inject/collector_link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

namespace warpsan {
namespace {

// Counted in turns, not by the clock, so that suspending the whole job does no harm.
constexpr int kTurnMilliseconds = 250;
constexpr int kSilentTurns = 40;

}  // namespace

CollectorLink* CollectorLink::Connect(const std::string& directory) {
  const UniqueFd file(
      open((directory + "/" + protocol::kHeartbeatName).c_str(), O_RDWR | O_CLOEXEC));
  Mapping<protocol::Heartbeat> heartbeat;
  if (file.valid()) heartbeat = MapSharedPage<protocol::Heartbeat>(file);
  UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = protocol::SocketAddress(directory).value_or(sockaddr_un{});
  if (heartbeat == nullptr || connect(connection.get(), reinterpret_cast<const sockaddr*>(&address),
                                      sizeof(address)) != 0) {
    std::fprintf(stderr, "warpsan: process %d runs unchecked: cannot reach the collector: %s\n",
                 getpid(), std::strerror(errno));
    if (heartbeat != nullptr) heartbeat->abandoned = 1;
    return nullptr;
  }
  auto* link = new CollectorLink(std::move(connection), std::move(heartbeat));

  // The application's signals are for its own threads.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  std::thread(&CollectorLink::Watch, link).detach();
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return link;
}

protocol::Message CollectorLink::NoReply() {
  return {.type = protocol::Type::kReply, .file = UniqueFd()};
}

void CollectorLink::Watch() {
  uint32_t last_beat = heartbeat_->beats;
  pollfd hang_up = {.fd = channel_.fd(), .events = POLLRDHUP};
  for (int silent = 0; silent < kSilentTurns && poll(&hang_up, 1, kTurnMilliseconds) <= 0;) {
    const uint32_t beat = heartbeat_->beats;
    silent = std::exchange(last_beat, beat) == beat ? silent + 1 : 0;
  }

  if (!alive_) return;
  heartbeat_->abandoned = 1;
  {
    const std::scoped_lock lock(signals_mutex_);
    alive_ = false;
    for (RingSignals* signals : signals_) std::atomic_ref(signals->stop) = 1;
  }
  shutdown(channel_.fd(), SHUT_RDWR);  // Frees a thread that waits for a reply.
  dprintf(STDERR_FILENO, "warpsan: the collector %s; process %d goes on unchecked\n",
          hang_up.revents != 0 ? "is gone" : "does not answer", getpid());
}

void CollectorLink::Protect(RingSignals* signals) {
  const std::scoped_lock lock(signals_mutex_);
  signals_.insert(signals);
  if (!alive_) std::atomic_ref(signals->stop) = 1;
}

void CollectorLink::Forget(RingSignals* signals) {
  const std::scoped_lock lock(signals_mutex_);
  signals_.erase(signals);
}

void CollectorLink::Leave() {
  alive_ = false;
  shutdown(channel_.fd(), SHUT_RDWR);
}

void CollectorLink::CloseInChild() {
  if (alive_.exchange(false)) close(channel_.fd());
}

}  // namespace warpsan
