// A kernel and the host hand data to each other through flags in pinned memory, while it runs. In
// the racy form the host reads the answer before it has polled for it.
// expect: error unordered-host-access global A B

#include <atomic>
#include <chrono>
#include <cstdio>

#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"
#include "tests/cases/streams.h"

namespace cases::host_polls {

constexpr int kItems = 256;

__global__ void Serve(volatile int* flags, const int* question, int* answer) {
  for (Backoff backoff; flags[0] != -1;) backoff.Pause();
  __threadfence_system();
  answer[threadIdx.x] = 2 * question[threadIdx.x];  // [A]
  __threadfence_system();
  __syncthreads();
  if (threadIdx.x == 0) flags[1] = -1;
}

template <bool kFixed>
bool Run() {
  const PinnedArray words(2);
  const PinnedArray question(kItems);
  const PinnedArray answer(kItems);
  volatile int* flags = words.get();
  Serve<<<1, kItems>>>(flags, question.get(), answer.get());
  for (int i = 0; i < kItems; ++i) question.get()[i] = i + 1;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  flags[0] = -1;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (kFixed && flags[1] != -1 && std::chrono::steady_clock::now() < deadline) {
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
  int sum = 0;
  for (int i = 0; i < kItems; ++i) sum += answer.get()[i];  // [B]
  Synchronize();
  std::printf("%d\n", sum);
  return sum == kItems * (kItems + 1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_polls
