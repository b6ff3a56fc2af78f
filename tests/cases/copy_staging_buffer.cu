// One stream copies into a pinned buffer, and another copies out of it without waiting.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_staging_buffer {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Produce(int* data) { data[threadIdx.x] = threadIdx.x + 1; }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const PinnedArray staging(kThreads);
  const Stream down;
  const Stream up;
  Synchronize();

  Produce<<<1, kThreads, 0, down.get()>>>(data.get());
  CHECK_CUDA(cudaMemcpyAsync(staging.get(), data.get(), kBytes, kToHost, down.get()));  // [A]
  if (kFixed) up.Follow(down);
  CHECK_CUDA(cudaMemcpyAsync(out.get(), staging.get(), kBytes, kToDevice, up.get()));  // [B]
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_staging_buffer
