// A kernel reads a __device__ table while another stream uploads it.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_to_symbol {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__device__ int table[kThreads];

__global__ void LookUp(int* out) {
  out[threadIdx.x] = table[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const PinnedArray host(kThreads, 1);
  const DeviceArray<int> out(kThreads);
  const Stream up;
  const Stream consumer;
  Synchronize();

  CHECK_CUDA(cudaMemcpyToSymbolAsync(table, host.get(), kBytes, 0, kToDevice, up.get()));  // [A]
  if (kFixed) consumer.Follow(up);
  LookUp<<<1, kThreads, 0, consumer.get()>>>(out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_to_symbol
