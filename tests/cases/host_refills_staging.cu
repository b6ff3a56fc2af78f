// The host refills a pinned buffer whose upload it has not waited for. The fix uses the other half
// of the buffer, on the same page.
// expect: error unordered-host-access global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::host_refills_staging {

constexpr int kItems = 16;
constexpr size_t kBytes = kItems * sizeof(int);

__global__ void Count(int* data) { ++data[threadIdx.x]; }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(2 * kItems);
  const PinnedArray staging(2 * kItems);
  const Stream stream;
  Synchronize();

  for (int batch = 0; batch < 2; ++batch) {
    int* from = staging.get() + (kFixed ? batch * kItems : 0);
    int* to = data.get() + batch * kItems;
    for (int i = 0; i < kItems; ++i) from[i] = batch * kItems + i;           // [A]
    CHECK_CUDA(cudaMemcpyAsync(to, from, kBytes, kToDevice, stream.get()));  // [B]
  }
  Count<<<1, 2 * kItems, 0, stream.get()>>>(data.get());
  return data.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::host_refills_staging
