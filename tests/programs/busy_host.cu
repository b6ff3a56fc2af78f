// Four host threads make 5,000 launches each, the device is reset, and they do it again.
// expect: error unsynchronized-blocks global A A

#include <atomic>
#include <thread>
#include <vector>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::busy_host {

constexpr int kLaunches = 5000;

template <bool kFixed>
__global__ void Increment(int* counters) {
  ++counters[kFixed ? blockIdx.x : 0];  // [A]
}

template <bool kFixed>
bool Run() {
  std::atomic<bool> right = true;
  for (int life = 0; life < 2; ++life) {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const DeviceArray<int> counters(2);
        for (int i = 0; i < kLaunches; ++i) {
          Increment<kFixed><<<2, 1, 0, cudaStreamPerThread>>>(counters.get());
        }
        if (!counters.HoldsOnly(kLaunches)) right = false;
      });
    }
    threads.clear();
    CHECK_CUDA(cudaDeviceReset());
  }
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::busy_host
