// Built with --default-stream per-thread, so the default stream is not ordered with other blocking
// ones, and the program uses other entry points of the driver.
// expect: error unordered-streams global A B
// expect: error unordered-streams global A C

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::per_thread_default {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream blocking(cudaStreamDefault);
  const Event produced;
  Synchronize();

  Produce<<<1, kThreads, 0, blocking.get()>>>(data.get());
  blocking.Record(produced);
  if (kFixed) CHECK_CUDA(cudaStreamWaitEvent(nullptr, produced.get()));
  Consume<<<1, kThreads>>>(data.get(), out.get());
  int copy[kThreads];
  CHECK_CUDA(cudaMemcpy2D(copy, kBytes, data.get(), kBytes, kBytes, 1, kToHost));  // [C]
  // The blocking copy has waited for the consumer.
  CHECK_CUDA(cudaMemsetAsync(out.get(), 0, kBytes, blocking.get()));
  return out.HoldsOnly(0) && copy[0] == 1;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::per_thread_default
