// An array is rotated in place. A barrier ends each round, but none parts its reads from its
// writes.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::global_write_after_read {

constexpr int kThreads = 64;
constexpr int kRounds = 3;

template <bool kFixed>
__global__ void Rotate(int* values) {
  const int t = threadIdx.x;
  for (int round = 0; round < kRounds; ++round) {
    const int next = values[(t + 1) % kThreads];  // [A]
    if (kFixed) __syncthreads();
    values[t] = next;  // [B]
    __syncthreads();
  }
}

template <bool kFixed>
bool Run() {
  const auto values = Iota(kThreads);
  Rotate<kFixed><<<1, kThreads>>>(values.get());
  return values.Holds([](int i) { return (i + kRounds) % kThreads; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::global_write_after_read
