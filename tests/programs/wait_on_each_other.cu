// Two kernels that take turns, so neither can finish unless both run at once.

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::wait_on_each_other {

constexpr int kTurns = 20;
constexpr long long kPatience = 60'000'000'000;  // Cycles.

template <int kPlayer>
__global__ void Play(volatile int* turn) {
  const long long start = clock64();
  for (int mine = kPlayer; mine < kTurns; mine += 2) {
    while (*turn != mine) {
      if (clock64() - start > kPatience) return;
    }
    *turn = mine + 1;
  }
}

bool Run() {
  // Loading a kernel lazily would wait for the running one.
  cudaFuncAttributes attributes;
  CHECK_CUDA(cudaFuncGetAttributes(&attributes, Play<0>));
  CHECK_CUDA(cudaFuncGetAttributes(&attributes, Play<1>));
  const DeviceArray<int> turn(1);
  cudaStream_t streams[2];
  for (cudaStream_t& stream : streams) CHECK_CUDA(cudaStreamCreate(&stream));
  Play<0><<<1, 1, 0, streams[0]>>>(turn.get());
  Play<1><<<1, 1, 0, streams[1]>>>(turn.get());
  return turn.HoldsOnly(kTurns);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::wait_on_each_other
