#include "host/watch/buffer_calls.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "host/watch/access_watch.h"
#include "host/watch/imports.h"

namespace warpsan {
namespace {

// All of these functions take at most six words, which the first six registers hold.
using Words = std::array<uint64_t, 6>;
using Function = int64_t(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

struct BufferCall {
  enum Shape : uint8_t {
    kBytes,         // The buffer, and then its size.
    kItems,         // The buffer, the size of an item, and their number. The result counts items.
    kCheckedItems,  // The same, with the buffer's room as the second.
    kVectors,       // An array of iovec, and then its length.
    kMessage,       // A msghdr.
    kString,        // Measuring it is the access.
    kFutex,         // A word that threads wait on, which is no access.
  };

  const char* name;
  Shape shape;
  int first_argument;
  bool writes;
  int64_t system_call = -1;
};

using enum BufferCall::Shape;
constexpr bool kFills = true;
constexpr bool kSends = false;

constexpr auto kBufferCalls = std::to_array<BufferCall>({
    {"read", kBytes, 1, kFills, SYS_read},
    {"__read_chk", kBytes, 1, kFills},
    {"write", kBytes, 1, kSends, SYS_write},
    {"pread", kBytes, 1, kFills, SYS_pread64},
    {"pread64", kBytes, 1, kFills},
    {"__pread_chk", kBytes, 1, kFills},
    {"__pread64_chk", kBytes, 1, kFills},
    {"pwrite", kBytes, 1, kSends, SYS_pwrite64},
    {"pwrite64", kBytes, 1, kSends},
    {"recv", kBytes, 1, kFills},
    {"__recv_chk", kBytes, 1, kFills},
    {"recvfrom", kBytes, 1, kFills, SYS_recvfrom},
    {"__recvfrom_chk", kBytes, 1, kFills},
    {"send", kBytes, 1, kSends},
    {"sendto", kBytes, 1, kSends, SYS_sendto},
    {"getrandom", kBytes, 0, kFills, SYS_getrandom},
    {"fread", kItems, 0, kFills},
    {"fread_unlocked", kItems, 0, kFills},
    {"__fread_chk", kCheckedItems, 0, kFills},
    {"__fread_unlocked_chk", kCheckedItems, 0, kFills},
    {"fwrite", kItems, 0, kSends},
    {"fwrite_unlocked", kItems, 0, kSends},
    {"readv", kVectors, 1, kFills, SYS_readv},
    {"writev", kVectors, 1, kSends, SYS_writev},
    {"preadv", kVectors, 1, kFills, SYS_preadv},
    {"preadv64", kVectors, 1, kFills},
    {"preadv2", kVectors, 1, kFills, SYS_preadv2},
    {"preadv64v2", kVectors, 1, kFills},
    {"pwritev", kVectors, 1, kSends, SYS_pwritev},
    {"pwritev64", kVectors, 1, kSends},
    {"pwritev2", kVectors, 1, kSends, SYS_pwritev2},
    {"pwritev64v2", kVectors, 1, kSends},
    {"recvmsg", kMessage, 1, kFills, SYS_recvmsg},
    {"sendmsg", kMessage, 1, kSends, SYS_sendmsg},
    {"fputs", kString, 0, kSends},
    {"fputs_unlocked", kString, 0, kSends},
    {"puts", kString, 0, kSends},
    {"futex", kFutex, 0, kSends, SYS_futex},
});

std::array<Function*, kBufferCalls.size()> real_functions;
int64_t (*real_syscall)(int64_t, ...) = nullptr;

// Lends the first buffer, and goes on with the rest. A signal's handler may be the caller, so it
// takes no memory from the heap. `skipped` is the size of the buffers before these.
template <typename Call>
// NOLINTNEXTLINE(misc-no-recursion): at most IOV_MAX deep.
int64_t WithLoans(std::span<const iovec> buffers, uint64_t skipped, uint64_t unit, bool writes,
                  const Call& call) {
  if (buffers.empty()) return call();
  const auto begin = reinterpret_cast<uint64_t>(buffers[0].iov_base);
  const uint64_t size = buffers[0].iov_len;
  int64_t result = 0;
  int error = 0;
  {
    const AccessWatch::Loan loan({begin, begin + size}, writes);
    result = WithLoans(buffers.subspan(1), skipped + size, unit, writes, call);
    error = errno;
    if (result > 0 && result * unit > skipped) loan.Note(result * unit - skipped);
  }
  errno = error;
  return result;
}

template <typename Call>
int64_t WithBuffers(const BufferCall& form, const Words& words, const Call& call) {
  const uint64_t* arguments = &words[form.first_argument];
  void* const pointer = reinterpret_cast<void*>(arguments[0]);  // NOLINT(performance-no-int-to-ptr)
  if (pointer == nullptr || !AccessWatch::HasMemory()) return call();
  iovec one = {pointer, arguments[1]};
  std::span<const iovec> buffers(&one, 1);
  uint64_t unit = 1;
  if (form.shape == kItems || form.shape == kCheckedItems) {
    const uint64_t* counts = arguments + (form.shape == kItems ? 1 : 2);
    unit = counts[0];
    one.iov_len = counts[0] * counts[1];
  } else if (form.shape == kVectors) {
    buffers = {static_cast<const iovec*>(pointer), static_cast<uint32_t>(arguments[1])};
  } else if (form.shape == kMessage) {
    const auto* message = static_cast<const msghdr*>(pointer);
    buffers = {message->msg_iov, message->msg_iovlen};
  } else if (form.shape == kString || form.shape == kFutex) {
    unit = 0;
    one.iov_len =
        form.shape == kFutex ? sizeof(uint32_t) : std::strlen(static_cast<const char*>(pointer));
  }
  return buffers.size() > IOV_MAX ? call() : WithLoans(buffers, 0, unit, form.writes, call);
}

template <size_t kIndex>
int64_t Wrapper(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f) {
  return WithBuffers(kBufferCalls[kIndex], {a, b, c, d, e, f},
                     [&] { return real_functions[kIndex](a, b, c, d, e, f); });
}

int64_t WrapperOfSyscall(int64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,
                         uint64_t f) {
  const auto call = [&] { return real_syscall(number, a, b, c, d, e, f); };
  const auto* form = std::ranges::find(kBufferCalls, number, &BufferCall::system_call);
  return form != kBufferCalls.end() ? WithBuffers(*form, {a, b, c, d, e, f}, call) : call();
}

}  // namespace

void WrapBufferCalls() {
  []<size_t... kIndex>(std::index_sequence<kIndex...>) {
    real_functions = {WrapImport(kBufferCalls[kIndex].name, Wrapper<kIndex>)...};
  }
  (std::make_index_sequence<kBufferCalls.size()>());
  real_syscall = reinterpret_cast<decltype(real_syscall)>(
      WrapImport("syscall", reinterpret_cast<void*>(WrapperOfSyscall)));
}

}  // namespace warpsan
