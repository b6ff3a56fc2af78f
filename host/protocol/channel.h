// Messages and file descriptors over a Unix stream socket. For one thread at a time.

#ifndef WARPSAN_HOST_PROTOCOL_CHANNEL_H_
#define WARPSAN_HOST_PROTOCOL_CHANNEL_H_

#include <sys/un.h>

#include <cstddef>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "host/base/posix.h"
#include "host/protocol/messages.h"

namespace warpsan::protocol {

struct Message {
  template <typename Body>
  Body As() const {
    static_assert(std::is_trivially_copyable_v<Body>);
    Body result{};
    body.copy(reinterpret_cast<char*>(&result), sizeof(Body));
    return result;
  }

  Type type;
  std::string body;
  std::string tail;
  UniqueFd file;
};

// The collector's socket in `directory`; nothing if the path is too long for one.
std::optional<sockaddr_un> SocketAddress(const std::string& directory);

// A second socket, named like that one but outside the file system. It serves a process that finds
// the directory removed, or may not enter it. Anyone can reach it, so both ends check their peer.
sockaddr_un AbstractTwinOf(const sockaddr_un& address);

class Channel {
 public:
  explicit Channel(UniqueFd socket) : socket_(std::move(socket)) {}

  int fd() const { return socket_.get(); }

  // Waits until it is all sent. False if the peer is gone.
  template <typename Body>
  bool Send(const Body& body, std::string_view tail = {}, int file = -1) {
    return SendBytes(Body::kType, {reinterpret_cast<const char*>(&body), sizeof(Body)}, tail, file);
  }

  // Takes in at least all that had arrived when it was called, without waiting. False once the peer
  // is gone and everything has been taken in.
  bool Fill();

  // The next whole message that has been taken in.
  std::optional<Message> Next();

  // Waits for the next message; nothing if the peer is gone.
  std::optional<Message> Await();

 private:
  bool SendBytes(Type type, std::string_view body, std::string_view tail, int file);
  ssize_t ReceiveSome(size_t bytes, int flags);

  UniqueFd socket_;
  std::string input_;
  size_t consumed_ = 0;
  std::deque<UniqueFd> files_;
};

}  // namespace warpsan::protocol

#endif  // WARPSAN_HOST_PROTOCOL_CHANNEL_H_
