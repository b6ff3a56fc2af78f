#include "host/collector/rendezvous.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string>
#include <system_error>

namespace warpsan {
namespace {

constexpr auto kBeat = std::chrono::milliseconds(200);
constexpr int kMaxStalledBeats = std::chrono::minutes(5) / kBeat;

// Not valid on failure.
UniqueFd ListenAt(const sockaddr_un& address) {
  UniqueFd listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const bool listens =
      bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0 &&
      listen(listener.get(), SOMAXCONN) == 0;
  return listens ? std::move(listener) : UniqueFd();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Rendezvous>> Rendezvous::Create() {
  std::error_code error;
  std::string pattern =
      absolute(std::filesystem::temp_directory_path(error), error) / "warpsan.XXXXXX";
  // Batch systems set TMPDIR to paths that are too long for a socket's address.
  if (error || !protocol::SocketAddress(pattern).has_value()) pattern = "/tmp/warpsan.XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) return ErrnoStatus("cannot create " + pattern);
  std::unique_ptr<Rendezvous> rendezvous(new Rendezvous);
  rendezvous->directory_ = pattern;
  WARPSAN_RETURN_IF_ERROR(rendezvous->Open());
  return rendezvous;
}

Rendezvous::~Rendezvous() { RemoveDirectory(); }

void Rendezvous::RemoveDirectory() const {
  std::error_code ignored;
  remove_all(directory_, ignored);
}

absl::Status Rendezvous::Open() {
  const sockaddr_un address = protocol::SocketAddress(directory_).value();
  listeners_ = {ListenAt(address), ListenAt(protocol::AbstractTwinOf(address))};
  if (!std::ranges::all_of(listeners_, &UniqueFd::valid)) {
    return ErrnoStatus("cannot listen in " + directory_.string());
  }
  arrivals_ = UniqueFd(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  ended_ = UniqueFd(eventfd(0, EFD_CLOEXEC));
  if (!arrivals_.valid() || !ended_.valid()) return ErrnoStatus("eventfd");
  page_ = CreateSharedPage();
  if (page_.valid()) heartbeat_ = MapSharedPage<protocol::Heartbeat>(page_);
  if (heartbeat_ == nullptr) return ErrnoStatus("memfd_create");
  heart_ = std::jthread([this](const std::stop_token& stop) { Beat(stop); });
  return absl::OkStatus();
}

void Rendezvous::Beat(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { eventfd_write(ended_.get(), 1); });
  std::array<pollfd, 3> waits = {
      {{listeners_[0].get(), POLLIN}, {listeners_[1].get(), POLLIN}, {ended_.get(), POLLIN}}};
  while (!stop.stop_requested()) {
    if (poll(waits.data(), waits.size(), kBeat.count()) > 0) {
      const std::scoped_lock lock(mutex_);
      LetIn();
    } else {
      ++stalled_beats_;
    }
    if (stalled_beats_ < kMaxStalledBeats) ++heartbeat_->beats;
  }
}

bool Rendezvous::IsTrusted(const ucred& peer) const {
  return peer.uid == geteuid() || std::ranges::count(descendants_.List(), peer.pid) != 0;
}

void Rendezvous::LetIn() {
  for (const UniqueFd& listener : listeners_) {
    for (int socket = 0; (socket = accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
      protocol::Channel channel((UniqueFd(socket)));
      if (!IsTrusted(PeerOf(socket))) continue;
      channel.Send(protocol::Accepted{}, {}, page_.get());
      waiting_.push_back(std::move(channel));
      eventfd_write(arrivals_.get(), 1);
    }
  }
}

std::optional<protocol::Channel> Rendezvous::Accept() {
  const std::scoped_lock lock(mutex_);
  LetIn();
  eventfd_t ignored = 0;
  eventfd_read(arrivals_.get(), &ignored);
  if (waiting_.empty()) return std::nullopt;
  protocol::Channel channel = std::move(waiting_.front());
  waiting_.pop_front();
  return channel;
}

}  // namespace warpsan
