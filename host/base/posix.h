// Owners of file descriptors and mappings. The injected library uses them too, so they depend on
// nothing.

#ifndef WARPSAN_HOST_BASE_POSIX_H_
#define WARPSAN_HOST_BASE_POSIX_H_

#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstddef>
#include <memory>
#include <utility>

namespace warpsan {

class UniqueFd {
 public:
  explicit UniqueFd(int fd = -1) : fd_(fd) {}
  UniqueFd(UniqueFd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  UniqueFd& operator=(UniqueFd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~UniqueFd() {
    if (valid()) close(fd_);
  }

  int get() const { return fd_; }
  bool valid() const { return fd_ >= 0; }

 private:
  int fd_;
};

inline constexpr size_t kPageBytes = 4096;

struct Unmap {
  void operator()(void* address) const { munmap(address, bytes); }
  size_t bytes;
};

template <typename T>
using Mapping = std::unique_ptr<T, Unmap>;

// Maps the first page of a file as a T that other processes see. Null on failure.
template <typename T>
Mapping<T> MapSharedPage(const UniqueFd& file) {
  static_assert(sizeof(T) <= kPageBytes);
  void* address = mmap(nullptr, kPageBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return {address == MAP_FAILED ? nullptr : static_cast<T*>(address), Unmap{kPageBytes}};
}

// The process at the other end of a Unix socket, and its user.
inline ucred PeerOf(int socket) {
  ucred peer = {.pid = 0, .uid = ~uid_t{0}};
  socklen_t size = sizeof(peer);
  getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return peer;
}

// A zeroed page with no name. Not valid on failure.
inline UniqueFd CreateSharedPage() {
  UniqueFd file(memfd_create("warpsan", MFD_CLOEXEC));
  if (file.valid() && ftruncate(file.get(), kPageBytes) != 0) return UniqueFd();
  return file;
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_BASE_POSIX_H_
