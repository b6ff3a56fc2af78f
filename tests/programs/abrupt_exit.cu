// A process that forks a child, learns of its kernel's end only by polling, and leaves by _exit.
// expect: error unsynchronized-blocks global A A

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::abrupt_exit {

template <bool kFixed>
__global__ void Increment(int* counters) {
  ++counters[kFixed ? blockIdx.x : 0];  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> counters(2);
  Increment<kFixed><<<2, 1>>>(counters.get());
  const pid_t child = fork();
  if (child == 0) _exit(EXIT_SUCCESS);
  waitpid(child, nullptr, 0);
  Increment<kFixed><<<2, 1>>>(counters.get());
  while (cudaStreamQuery(nullptr) == cudaErrorNotReady) usleep(1000);
  _exit(EXIT_SUCCESS);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::abrupt_exit
