// cudaMemset within device memory returns at once, unless the memory has the attribute SYNC_MEMOPS.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_sync_memops {

constexpr int kThreads = 32;

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto data = Iota(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  const unsigned waits = kFixed ? 1 : 0;
  CHECK_DRIVER(cuPointerSetAttribute, &waits, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS,
               reinterpret_cast<CUdeviceptr>(data.get()));
  Synchronize();

  CHECK_CUDA(cudaMemset(data.get(), 0xFF, kThreads * sizeof(int)));  // [A]
  Consume<<<1, kThreads, 0, stream.get()>>>(data.get(), out.get());
  return out.HoldsOnly(-1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_sync_memops
