// One host thread waits for its kernel, and another launches a reader once it sees a flag of the
// host, which warpsan cannot see. The fix joins the first thread.
// expect: info host-timing global A B

#include <atomic>
#include <thread>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::host_timing {

__global__ void Produce(int* data) {
  *data = 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  *out = *data;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(1);
  const DeviceArray<int> out(1);
  const Stream first;
  const Stream second;
  Synchronize();
  std::atomic<bool> is_done = false;
  std::thread producer([&] {
    Produce<<<1, 1, 0, first.get()>>>(data.get());
    CHECK_CUDA(cudaStreamSynchronize(first.get()));
    is_done = true;
  });
  if (kFixed) producer.join();
  while (!is_done) std::this_thread::yield();
  Consume<<<1, 1, 0, second.get()>>>(data.get(), out.get());
  if (!kFixed) producer.join();
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_timing
