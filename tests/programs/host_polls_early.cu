// The host polls a kernel's flag and then reads its answer. In the racy form the kernel writes the
// answer after it has set the flag.
// expect: error unordered-host-access global A B

#include <atomic>
#include <chrono>

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::host_polls_early {

template <bool kFixed>
__global__ void Answer(volatile int* flag, int* answer) {
  if (kFixed) *answer = -1;
  __threadfence_system();
  *flag = -1;
  if (!kFixed) *answer = -1;  // [A]
}

template <bool kFixed>
bool Run() {
  const PinnedArray word(1);
  const PinnedArray answer(1);
  volatile int* flag = word.get();
  Answer<kFixed><<<1, 1>>>(flag, answer.get());
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (*flag != -1 && std::chrono::steady_clock::now() < deadline) {
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const int seen = *answer.get();  // [B]
  Synchronize();
  return seen == -1;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_polls_early
