// A kernel writes the padding between the rows that a 2D copy fills, and one pixel too. The fix
// leaves that pixel out, and orders nothing.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_2d {

constexpr int kRows = 4;
constexpr int kColumns = 5;
constexpr int kStride = 8;
constexpr int kSize = kRows * kStride;
constexpr int kLastPixel = (kRows - 1) * kStride + kColumns - 1;
constexpr size_t kWidth = kColumns * sizeof(int);
constexpr size_t kPitch = kStride * sizeof(int);

template <bool kFixed>
__global__ void Pad(int* image) {
  const int i = threadIdx.x;
  if (i % kStride >= kColumns || (!kFixed && i == kLastPixel)) {
    image[i] = -1;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const PinnedArray pixels(kRows * kColumns);
  const DeviceArray<int> image(kSize);
  const Stream copier;
  const Stream padder;
  Synchronize();

  int* const to = image.get();
  const int* const from = pixels.get();
  cudaStream_t stream = copier.get();
  CHECK_CUDA(cudaMemcpy2DAsync(to, kPitch, from, kWidth, kWidth, kRows, kToDevice, stream));  // [A]
  Pad<kFixed><<<1, kSize, 0, padder.get()>>>(image.get());
  return image.Holds(
      [](int i) { return i % kStride < kColumns ? i / kStride * kColumns + i % kStride : -1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_2d
