// While copies of registered and pinned memory are in flight, the program reads a file into the
// rest of a page, takes a fault of its own, forks, and has a host function use the buffer. In the
// racy form the file is read into the very bytes that are copied.
// expect: error unordered-host-access global A B

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::host_habits {

constexpr int kItems = 256;
constexpr size_t kBytes = kItems * sizeof(int);
constexpr size_t kPage = 4096;

char* own_page = nullptr;

void OpenOwnPage(int /*signal*/) { mprotect(own_page, kPage, PROT_READ | PROT_WRITE); }

__global__ void Count(int* data) { ++data[threadIdx.x]; }

template <bool kFixed>
bool Use(int* host) {
  const DeviceArray<int> data(kItems);
  const Stream stream;
  const int zeros = open("/dev/zero", O_RDONLY);
  for (int i = 0; i < 2 * kItems; ++i) host[i] = 1;
  Synchronize();

  CHECK_CUDA(cudaMemcpyAsync(data.get(), host, kBytes, kToDevice, stream.get()));  // [A]
  const ssize_t filled = read(zeros, host + (kFixed ? kItems : 0), kBytes);        // [B]
  bool right = filled == kBytes;
  Count<<<1, kItems, 0, stream.get()>>>(data.get());
  const auto refill = [](void* words) { static_cast<int*>(words)[0] = 5; };
  CHECK_CUDA(cudaLaunchHostFunc(stream.get(), refill, host));
  CHECK_CUDA(cudaMemcpyAsync(data.get(), host, sizeof(int), kToDevice, stream.get()));

  std::signal(SIGSEGV, OpenOwnPage);
  mprotect(own_page, kPage, PROT_NONE);
  *static_cast<volatile char*>(own_page) = 1;
  host[kItems + 1] = 3;
  std::signal(SIGSEGV, SIG_DFL);
  right &= std::system("true") == 0;  // NOLINT(bugprone-command-processor)
  close(zeros);
  return data.Holds([](int i) { return i == 0 ? 5 : 2; }) && right && host[kItems] == 0;
}

template <bool kFixed>
bool Run() {
  constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;
  own_page =
      static_cast<char*>(mmap(nullptr, 2 * kPage, PROT_READ | PROT_WRITE, kAnonymous, -1, 0));
  int* registered = reinterpret_cast<int*>(own_page + kPage);
  CHECK_CUDA(cudaHostRegister(registered, kPage, cudaHostRegisterDefault));
  const PinnedArray pinned(2 * kItems);
  const bool right = Use<kFixed>(registered) && Use<kFixed>(pinned.get());
  CHECK_CUDA(cudaHostUnregister(registered));
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_habits
