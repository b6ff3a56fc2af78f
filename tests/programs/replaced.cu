// The racy form races, and then executes the fixed form, which races elsewhere and aborts. Both
// learn of their kernel's end by a way that no CUDA call shows.
// expect: error unsynchronized-blocks global A A
// expect: error unsynchronized-blocks global B B

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/cases/device_array.h"
#include "tests/cases/streams.h"

namespace cases::replaced {

__global__ void Before(int* counter) {
  ++*counter;  // [A]
}

__global__ void After(int* counter) {
  --*counter;  // [B]
}

__global__ void Tell(volatile int* done) { *done = 1; }

void LaunchAndPoll(void (*kernel)(int*)) {
  const auto* counter = new DeviceArray<int>(1);
  const auto* done = new PinnedArray(1);
  kernel<<<2, 1>>>(counter->get());
  Tell<<<1, 1>>>(done->get());
  for (int turn = 0; turn < 60'000 && *static_cast<volatile int*>(done->get()) == 0; ++turn) {
    usleep(1000);
  }
}

bool Execute() {
  LaunchAndPoll(Before);
  execl("/proc/self/exe", "programs", "replaced", "fixed", nullptr);
  return false;
}

bool Abort() {
  LaunchAndPoll(After);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  std::abort();
}

const Case kCase(__FILE__, Execute, Abort);

}  // namespace cases::replaced
