// After a launch the program forks children that make no CUDA call. They leave by exit(), so the
// exit handlers of every library run in them. The program's own must still run there too.
// expect: error unsynchronized-blocks global A A

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::forked_children {

constexpr int kChildren = 8;

template <bool kFixed>
__global__ void Increment(int* counters) {
  ++counters[kFixed ? blockIdx.x : 0];  // [A]
}

template <bool kFixed>
bool Run() {
  static const pid_t parent = getpid();
  std::atexit([] { std::fputs(getpid() == parent ? "" : "child ", stdout); });
  const DeviceArray<int> counters(2);
  Increment<true><<<2, 1>>>(counters.get());
  Synchronize();
  for (int child = 0; child < kChildren; ++child) {
    if (fork() != 0) continue;
    usleep(100'000);
    std::exit(7);
  }
  int ended_well = 0;
  for (int status = 0; wait(&status) > 0;) ended_well += status == W_EXITCODE(7, 0) ? 1 : 0;
  Increment<kFixed><<<2, 1>>>(counters.get());
  return counters.HoldsOnly(2) && ended_well == kChildren;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::forked_children
