// The consumer waits for the round before the one that it reads. It lags, so the usual order hides
// that.
// expect: error missing-barrier global A B

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"
#include "tests/cases/signals.cuh"

namespace cases::wrong_round {

constexpr int kRounds = 4;
constexpr int kThreads = 32;

template <bool kFixed>
__global__ void Pass(int* data, volatile int* rounds, int* out) {
  for (int round = 0; round < kRounds; ++round) {
    const int i = round * kThreads + threadIdx.x;
    if (blockIdx.x == 0) {
      data[i] = i + 1;  // [A]
      __syncthreads();
      __threadfence();
      if (threadIdx.x == 0) *rounds = round + 1;
    } else {
      __nanosleep(300'000);
      for (Backoff backoff; *rounds < round + (kFixed ? 1 : 0);) backoff.Pause();
      __threadfence();
      out[i] = data[i];  // [B]
    }
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kRounds * kThreads);
  const DeviceArray<int> rounds(1);
  const DeviceArray<int> out(kRounds * kThreads);
  Pass<kFixed><<<2, kThreads>>>(data.get(), rounds.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::wrong_round
