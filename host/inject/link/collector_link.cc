#include "host/inject/link/collector_link.h"

#include <poll.h>
#include <sys/socket.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#include "host/inject/driver/quiet_thread.h"

namespace warpsan {
namespace {

// Counted in turns, not by the clock, so that suspending the whole job does no harm.
constexpr int kTurnMilliseconds = 250;
constexpr int kSilentTurns = 40;

UniqueFd ConnectTo(const sockaddr_un& address) {
  UniqueFd connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  return connect(connection.get(), generic, sizeof(address)) == 0 ? std::move(connection)
                                                                  : UniqueFd();
}

UniqueFd Reach(const std::string& directory) {
  const sockaddr_un address = protocol::SocketAddress(directory).value_or(sockaddr_un{});
  if (UniqueFd connection = ConnectTo(address); connection.valid()) return connection;
  UniqueFd connection = ConnectTo(protocol::AbstractTwinOf(address));
  if (!connection.valid()) return connection;
  const uid_t user = PeerOf(connection.get()).uid;
  errno = EACCES;
  return user == 0 || user == geteuid() ? std::move(connection) : UniqueFd();
}

// The collector counts a process that leaves before its first request.
Mapping<protocol::Heartbeat> AwaitHeartbeat(protocol::Channel& channel) {
  pollfd input = {.fd = channel.fd(), .events = POLLIN};
  for (int turn = 0; poll(&input, 1, kTurnMilliseconds) <= 0; ++turn) {
    errno = ETIMEDOUT;
    if (turn == kSilentTurns) return nullptr;
  }
  errno = ECONNREFUSED;
  const std::optional<protocol::Message> message = channel.Await();
  return message.has_value() ? MapSharedPage<protocol::Heartbeat>(message->file) : nullptr;
}

}  // namespace

CollectorLink* CollectorLink::Connect(const std::string& directory) {
  protocol::Channel channel(Reach(directory));
  Mapping<protocol::Heartbeat> heartbeat = channel.fd() >= 0 ? AwaitHeartbeat(channel) : nullptr;
  if (heartbeat == nullptr) {
    std::fprintf(stderr, "warpsan: process %d runs unchecked: cannot reach the collector: %s\n",
                 getpid(), std::strerror(errno));
    return nullptr;
  }
  auto* link = new CollectorLink(std::move(channel), std::move(heartbeat));
  StartQuietThread([link] { link->Watch(); });
  return link;
}

protocol::Message CollectorLink::NoReply() {
  return {.type = protocol::Type::kReply, .file = UniqueFd()};
}

void CollectorLink::Watch() {
  uint32_t last_beat = heartbeat_->beats;
  pollfd hang_up = {.fd = channel_.fd(), .events = POLLRDHUP};
  for (int silent = 0; silent < kSilentTurns && heartbeat_->dismissed == 0 &&
                       poll(&hang_up, 1, kTurnMilliseconds) <= 0;) {
    const uint32_t beat = heartbeat_->beats;
    silent = std::exchange(last_beat, beat) == beat ? silent + 1 : 0;
  }

  if (!alive_) return;
  const bool is_dismissed = heartbeat_->dismissed != 0;
  if (!is_dismissed) heartbeat_->abandoned = 1;
  {
    const std::scoped_lock lock(signals_mutex_);
    alive_ = false;
    for (RingSignals* signals : signals_) std::atomic_ref(signals->stop) = 1;
  }
  shutdown(channel_.fd(), SHUT_RDWR);  // Frees a thread that waits for a reply.
  if (is_dismissed) return;
  dprintf(STDERR_FILENO, "warpsan: the collector %s; process %d goes on unchecked\n",
          hang_up.revents != 0 ? "is gone" : "does not answer", getpid());
}

void CollectorLink::NoteThread() {
  const uint64_t thread = thread_number_();
  if (std::exchange(last_thread_, thread) != thread)
    channel_.Send(protocol::StepTaken{ThreadChanged{thread}});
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
