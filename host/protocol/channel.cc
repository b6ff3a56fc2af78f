#include "host/protocol/channel.h"

#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace warpsan::protocol {
namespace {

struct Header {
  Type type;
  uint16_t body_bytes;
  uint16_t files;
  uint64_t tail_bytes;
};

struct alignas(cmsghdr) FileSpace {
  std::array<char, CMSG_SPACE(sizeof(int))> bytes;
};

constexpr size_t kReadBytes = 4096;
constexpr size_t kLongReadBytes = 256 << 10;

}  // namespace

std::optional<sockaddr_un> SocketAddress(const std::string& directory) {
  const std::string path = directory + "/" + kSocketName;
  sockaddr_un address = {.sun_family = AF_UNIX};
  if (path.size() >= sizeof(address.sun_path)) return std::nullopt;
  std::ranges::copy(path, std::begin(address.sun_path));
  return address;
}

sockaddr_un AbstractTwinOf(const sockaddr_un& address) {
  sockaddr_un twin = {.sun_family = AF_UNIX};
  std::copy_n(std::begin(address.sun_path), sizeof(twin.sun_path) - 1,
              std::begin(twin.sun_path) + 1);
  return twin;
}

bool Channel::SendBytes(Type type, std::string_view body, std::string_view tail, int file) {
  const Header header = {type, static_cast<uint16_t>(body.size()), file >= 0, tail.size()};
  std::array<std::string_view, 3> parts = {
      std::string_view(reinterpret_cast<const char*>(&header), sizeof(header)), body, tail};
  while (!std::ranges::all_of(parts, &std::string_view::empty)) {
    std::array<iovec, 3> vectors{};
    std::ranges::transform(parts, vectors.begin(), [](std::string_view part) {
      return iovec{const_cast<char*>(part.data()), part.size()};
    });
    msghdr message = {.msg_iov = vectors.data(), .msg_iovlen = vectors.size()};
    FileSpace space{};
    if (file >= 0) {
      message.msg_control = &space;
      message.msg_controllen = sizeof(space);
      cmsghdr* control = CMSG_FIRSTHDR(&message);
      *control = {
          .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
      std::memcpy(CMSG_DATA(control), &file, sizeof(int));
    }
    const ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(fd(), &message, MSG_NOSIGNAL));
    if (sent < 0) return false;
    file = -1;
    auto left = static_cast<size_t>(sent);
    for (std::string_view& part : parts) {
      const size_t taken = std::min(left, part.size());
      part.remove_prefix(taken);
      left -= taken;
    }
  }
  return true;
}

ssize_t Channel::ReceiveSome(size_t bytes, int flags) {
  input_.erase(0, std::exchange(consumed_, 0));
  const size_t old_size = input_.size();
  input_.resize(old_size + bytes);
  iovec vector = {input_.data() + old_size, bytes};
  FileSpace space{};
  msghdr message = {
      .msg_iov = &vector, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof(space)};
  const ssize_t received = TEMP_FAILURE_RETRY(recvmsg(fd(), &message, flags | MSG_CMSG_CLOEXEC));
  input_.resize(old_size + std::max<ssize_t>(received, 0));
  if (const cmsghdr* control = CMSG_FIRSTHDR(&message); received > 0 && control != nullptr) {
    int file = -1;
    std::memcpy(&file, CMSG_DATA(control), sizeof(int));
    files_.emplace_back(file);
  }
  return received;
}

bool Channel::Fill() {
  int waiting = 0;
  if (ioctl(fd(), FIONREAD, &waiting) != 0) return false;
  // A read ends early at a file descriptor, and only a read of nothing shows the end.
  for (ssize_t left = std::max(waiting, 1); left > 0;) {
    const ssize_t received = ReceiveSome(left, MSG_DONTWAIT);
    if (received <= 0) return received < 0 && errno == EAGAIN;
    left -= received;
  }
  return true;
}

std::optional<Message> Channel::Next() {
  const std::string_view input = std::string_view{input_}.substr(consumed_);
  Header header{};
  if (input.copy(reinterpret_cast<char*>(&header), sizeof(header)) < sizeof(header)) {
    return std::nullopt;
  }
  const size_t tail_start = sizeof(header) + header.body_bytes;
  if (input.size() < tail_start || input.size() - tail_start < header.tail_bytes)
    return std::nullopt;
  Message message = {header.type, std::string(input.substr(sizeof(header), header.body_bytes)),
                     std::string(input.substr(tail_start, header.tail_bytes)), UniqueFd()};
  consumed_ += tail_start + header.tail_bytes;
  if (header.files != 0 && !files_.empty()) {
    message.file = std::move(files_.front());
    files_.pop_front();
  }
  return message;
}

std::optional<Message> Channel::Await() {
  for (;;) {
    if (std::optional<Message> message = Next()) return message;
    // What is left is the start of a message, which may be long.
    if (ReceiveSome(std::clamp(input_.size() - consumed_, kReadBytes, kLongReadBytes), 0) <= 0)
      return std::nullopt;
  }
}

}  // namespace warpsan::protocol
