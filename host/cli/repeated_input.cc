#include "host/cli/repeated_input.h"

#include <fcntl.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace warpsan {
namespace {

bool Await(int fd, int16_t event, const std::stop_token& stop) {
  constexpr int kMillisecondsBetweenLooks = 20;
  pollfd wait = {fd, event};
  while (!stop.stop_requested()) {
    if (poll(&wait, 1, kMillisecondsBetweenLooks) > 0) return true;
  }
  return false;
}

}  // namespace

RepeatedInput::RepeatedInput() : start_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

UniqueFd RepeatedInput::Start() {
  feeder_ = {};
  std::array<int, 2> ends{};
  if (lseek(STDIN_FILENO, std::max<off_t>(start_, 0), SEEK_SET) >= 0 || errno != ESPIPE ||
      isatty(STDIN_FILENO) != 0 || pipe2(ends.data(), O_CLOEXEC) != 0) {
    return UniqueFd();
  }
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  feeder_ = std::jthread(
      [this, end = ends[1]](const std::stop_token& stop) { Feed(UniqueFd(end), stop); });
  return UniqueFd(ends[0]);
}

void RepeatedInput::Feed(const UniqueFd& pipe, const std::stop_token& stop) {
  for (size_t sent = 0; Await(pipe.get(), POLLOUT, stop);) {
    if (sent == kept_.size()) {
      std::array<char, 1 << 16> more{};
      const ssize_t got =
          Await(STDIN_FILENO, POLLIN, stop) ? read(STDIN_FILENO, more.data(), more.size()) : 0;
      if (got <= 0) return;
      kept_.append(more.data(), got);
    }
    const ssize_t written = write(pipe.get(), &kept_[sent], kept_.size() - sent);
    if (written < 0) return;
    sent += written;
  }
}

}  // namespace warpsan
