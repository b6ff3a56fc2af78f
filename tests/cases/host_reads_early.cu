// The host reads a download after it has waited for another stream.
// expect: error unordered-host-access global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::host_reads_early {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Produce(int* data) { data[threadIdx.x] = 7; }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const PinnedArray result(kThreads);
  const Stream stream;
  const Stream other;
  Synchronize();

  Produce<<<1, kThreads, 0, stream.get()>>>(data.get());
  CHECK_CUDA(cudaMemcpyAsync(result.get(), data.get(), kBytes, kToHost, stream.get()));  // [A]
  CHECK_CUDA(cudaStreamSynchronize(kFixed ? stream.get() : other.get()));
  const int last = *static_cast<volatile int*>(result.get() + kThreads - 1);  // [B]
  Synchronize();
  return last == 7;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_reads_early
