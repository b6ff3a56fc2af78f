// A copy to a CUDA array reads what a kernel on another stream writes.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_to_array {

constexpr int kWidth = 8;
constexpr int kRows = 4;
constexpr size_t kRow = kWidth * sizeof(int);

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kWidth * kRows);
  const Stream producer;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaArray_t array = nullptr;
  CHECK_CUDA(cudaMallocArray(&array, &format, kWidth, kRows));
  Synchronize();

  Produce<<<1, kWidth * kRows, 0, producer.get()>>>(data.get());
  if (kFixed) CHECK_CUDA(cudaStreamSynchronize(producer.get()));
  CHECK_CUDA(cudaMemcpy2DToArray(array, 0, 0, data.get(), kRow, kRow, kRows, kOnDevice));  // [B]
  const bool right = data.Holds([](int i) { return i + 1; });
  CHECK_CUDA(cudaFreeArray(array));
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_to_array
