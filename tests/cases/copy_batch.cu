// The second copy of a batch fills what a kernel on another stream reads.
// expect: error unordered-streams global A B
// needs: CUDA 13

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_batch {

constexpr int kThreads = 32;

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const PinnedArray source(kThreads, 1);
  const DeviceArray<int> other(kThreads);
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream copier;
  const Stream consumer;
  Synchronize();

  void* const to[] = {other.get(), data.get()};
  const void* const from[] = {source.get(), source.get()};
  const size_t bytes[] = {kThreads * sizeof(int), kThreads * sizeof(int)};
  cudaMemcpyAttributes how = {};
  how.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  size_t first = 0;
  CHECK_CUDA(cudaMemcpyBatchAsync(to, from, bytes, 2, &how, &first, 1, copier.get()));  // [A]
  if (kFixed) consumer.Follow(copier);
  Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_batch
