#include "host/collector/rendezvous.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <string>
#include <system_error>

#include "host/protocol/channel.h"

namespace warpsan {
namespace {

constexpr auto kBeat = std::chrono::milliseconds(200);
constexpr int kMaxStalledBeats = std::chrono::minutes(5) / kBeat;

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
  WARPSAN_RETURN_IF_ERROR(rendezvous->Listen());
  WARPSAN_RETURN_IF_ERROR(rendezvous->StartHeartbeat());
  return rendezvous;
}

Rendezvous::~Rendezvous() {
  std::error_code ignored;
  remove_all(directory_, ignored);
}

absl::Status Rendezvous::Listen() {
  const sockaddr_un address = protocol::SocketAddress(directory_).value();
  listener_ = UniqueFd(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(fd(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0 ||
      listen(fd(), SOMAXCONN) != 0) {
    return ErrnoStatus("cannot listen in " + directory_.string());
  }
  return absl::OkStatus();
}

absl::Status Rendezvous::StartHeartbeat() {
  const std::filesystem::path path = directory_ / protocol::kHeartbeatName;
  const UniqueFd file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  // Written, not just sized: on a full disk a store to a mapped hole is a bus error.
  const std::string page(kPageBytes, '\0');
  if (file.valid() && write(file.get(), page.data(), page.size()) == std::ssize(page)) {
    heartbeat_ = MapSharedPage<protocol::Heartbeat>(file);
  }
  if (heartbeat_ == nullptr) return ErrnoStatus("cannot create " + path.string());

  heart_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, kBeat, [&] { return stop.stop_requested(); })) {
      if (++stalled_beats_ < kMaxStalledBeats) ++heartbeat_->beats;
    }
  });
  return absl::OkStatus();
}

UniqueFd Rendezvous::Accept() const {
  return UniqueFd(accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC));
}

}  // namespace warpsan
