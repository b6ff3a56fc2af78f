// Uses pinned memory while a stand-in for the driver has copies of it in flight. Its argument names
// a part, which ends with status 1 if anything works otherwise than it does alone. A line that must
// be reported ends with the name of its part.

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

extern "C" {
void FakeStart();
void FakePin(void* memory, uint64_t bytes);
void FakeCopy(int stream, void* memory, uint64_t bytes, bool downloads);
void FakeSynchronize(int stream);
}

namespace {

constexpr size_t kPage = 4096;
constexpr size_t kBytes = size_t{4} << 20;
constexpr size_t kCopied = 64;

char* pinned = nullptr;
char* own_page = nullptr;

char* MapPages(size_t bytes, int protection) {
  return static_cast<char*>(mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

volatile char& Byte(size_t offset) { return pinned[offset]; }
void Upload(size_t bytes = kCopied) { FakeCopy(1, pinned, bytes, false); }
void Download(size_t bytes = kCopied) { FakeCopy(1, pinned, bytes, true); }

bool Write() {
  Upload();
  Byte(kCopied - 1) = 1;  // racy_write
  return true;
}

bool Read() {
  Download();
  FakeSynchronize(2);
  return Byte(0) == 0;  // racy_read
}

bool WideStore() {
  FakeCopy(1, pinned + 12, 1, false);
  *reinterpret_cast<volatile uint64_t*>(pinned + 8) = 1;  // racy_wide_store
  return true;
}

bool LongFill() {
  Upload(kBytes);
  for (size_t i = 0; i < kBytes; ++i) Byte(i) = 1;  // racy_long_fill
  return std::count(pinned, pinned + kBytes, 1) == kBytes;
}

bool LongCopy() {
  const std::vector<char> source(kBytes, 2);
  FakeCopy(1, pinned + 5 * kPage, kCopied, false);
  const volatile size_t bytes = 16 * kPage;
  std::memcpy(pinned, source.data(), bytes);  // racy_long_copy
  return std::count(pinned, pinned + kBytes, 2) == 16 * kPage;
}

bool SystemCall() {
  Upload();
  const ssize_t filled = read(open("/dev/zero", O_RDONLY), pinned, 2 * kPage);  // racy_system_call
  return filled == 2 * kPage;
}

bool Waited() {
  for (char round = 1; round < 100; ++round) {
    Byte(0) = round;
    Upload();
    if (Byte(0) != round) return false;
    FakeSynchronize(1);
  }
  return true;
}

bool Neighbours() {
  Download();
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (size_t thread = 0; thread < 4; ++thread) {
    threads.emplace_back([thread] {
      for (int i = 0; i < 1000; ++i) Byte(kCopied + thread) = Byte(kCopied + thread) + 1;
    });
  }
  for (std::thread& thread : threads) thread.join();
  const volatile size_t bytes = 3 * kPage;
  std::memset(pinned + 2 * kCopied, 7, bytes);
  std::memmove(pinned + 2 * kCopied + 1, pinned + 2 * kCopied, bytes);
  return Byte(kCopied + 3) == static_cast<char>(1000) && Byte(2 * kCopied + bytes) == 7;
}

bool SystemCallsBeside() {
  Download();
  char* const beside = pinned + kCopied;
  std::array<int, 2> ends{};
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data());
  std::array<iovec, 2> parts = {{{beside, 8}, {beside + 8, 8}}};
  msghdr message = {.msg_iov = parts.data(), .msg_iovlen = parts.size()};
  std::ofstream file("/dev/null");
  FILE* zeros = std::fopen("/dev/zero", "r");
  return write(ends[0], beside, 16) == 16 && readv(ends[1], parts.data(), 2) == 16 &&
         sendmsg(ends[0], &message, 0) == 16 && recv(ends[1], beside, 16, 0) == 16 &&
         syscall(SYS_write, ends[0], beside, 16) == 16 && recvmsg(ends[1], &message, 0) == 16 &&
         std::fread(beside, kPage, 4, zeros) == 4 && file.write(beside, 4 * kPage).flush().good();
}

// The read has room for bytes that are being copied, and stops short of them.
bool ShortRead() {
  FakeCopy(1, pinned + kCopied, kCopied, true);
  std::array<int, 2> ends{};
  return pipe(ends.data()) == 0 && write(ends[1], "abc", 3) == 3 &&
         read(ends[0], pinned, kPage) == 3;
}

bool OwnHandler() {
  static std::array<char, 16384> small_stack;
  const stack_t stack = {small_stack.data(), 0, small_stack.size()};
  sigaltstack(&stack, nullptr);
  Upload();
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    if (info->si_addr != own_page) _exit(1);
    mprotect(own_page, kPage, PROT_READ | PROT_WRITE);
  };
  struct sigaction before {};
  sigaction(SIGSEGV, &action, &before);
  Byte(kCopied) = 1;
  *static_cast<volatile char*>(own_page) = 1;
  Byte(0) = 1;  // racy_beside_handler
  return before.sa_handler == SIG_DFL && own_page[0] == 1;
}

bool HandlerThatJumps() {
  static sigjmp_buf back;
  std::signal(SIGSEGV, [](int) { siglongjmp(back, 1); });
  Upload();
  static int turn = 0;
  for (; turn < 3; ++turn) {
    if (sigsetjmp(back, 1) == 0) return *static_cast<volatile char*>(own_page) == 1;
    Byte(kCopied) = 1;
  }
  return true;
}

bool BlockedSignals() {
  Download();
  std::thread([] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    Byte(kCopied) = 1;
  }).join();
  return Byte(kCopied) == 1;
}

// Its handler is older than the watch, and blocks all signals.
bool OldHandler() {
  Download();
  return raise(SIGUSR1) == 0 && Byte(kCopied) == 1;
}

bool Semaphore() {
  auto* const semaphore = reinterpret_cast<sem_t*>(pinned + kCopied);
  sem_init(semaphore, 0, 0);
  Download();
  std::thread poster([semaphore] {
    usleep(50'000);
    sem_post(semaphore);
  });
  const bool has_waited = sem_wait(semaphore) == 0;
  poster.join();
  return has_waited;
}

bool Futex() {
  Download();
  return syscall(SYS_futex, pinned + kCopied, FUTEX_WAIT_PRIVATE, 1, nullptr) < 0 &&
         errno == EAGAIN;
}

bool LongString() {
  std::memset(pinned + kCopied, 'a', 4 * kPage);
  Download();
  std::array<int, 2> ends{};
  return pipe(ends.data()) == 0 && std::fputs(pinned + kCopied, fdopen(ends[1], "w")) >= 0;
}

bool LateLibrary() {
  Download();
  void* library = dlopen(WARPSAN_LATE_LIBRARY, RTLD_NOW);
  const auto fill = reinterpret_cast<bool (*)(char*)>(dlsym(library, "FillOneByte"));
  return fill(pinned + kCopied);
}

bool Child() {
  Download();
  const pid_t child = fork();
  if (child == 0) _exit(Byte(0));
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

bool Crash() {
  Upload();
  return *static_cast<volatile char*>(own_page) == 0;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::map<std::string, bool (*)()> parts = {{"racy_write", Write},
                                                   {"racy_read", Read},
                                                   {"racy_wide_store", WideStore},
                                                   {"racy_long_fill", LongFill},
                                                   {"racy_long_copy", LongCopy},
                                                   {"racy_system_call", SystemCall},
                                                   {"racy_beside_handler", OwnHandler},
                                                   {"waited", Waited},
                                                   {"neighbours", Neighbours},
                                                   {"system_calls_beside", SystemCallsBeside},
                                                   {"short_read", ShortRead},
                                                   {"handler_that_jumps", HandlerThatJumps},
                                                   {"blocked_signals", BlockedSignals},
                                                   {"old_handler", OldHandler},
                                                   {"semaphore", Semaphore},
                                                   {"futex", Futex},
                                                   {"long_string", LongString},
                                                   {"late_library", LateLibrary},
                                                   {"child", Child},
                                                   {"crash", Crash}};
  struct sigaction action {};
  action.sa_handler = [](int) { Byte(kCopied) = 1; };
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, nullptr);
  FakeStart();
  pinned = MapPages(kBytes, PROT_READ | PROT_WRITE);
  own_page = MapPages(kPage, PROT_NONE);
  FakePin(pinned, kBytes);
  return parts.at(argv[1])() ? 0 : 1;
}
