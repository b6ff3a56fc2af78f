// A kernel writes the padding between the rows that a 2D memset clears, and one pixel too. The fix
// leaves that pixel out, and orders nothing.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_memset_2d {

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
  const auto image = Iota(kSize);
  const Stream clearer;
  const Stream padder;
  Synchronize();

  CHECK_CUDA(cudaMemset2DAsync(image.get(), kPitch, 0, kWidth, kRows, clearer.get()));  // [A]
  Pad<kFixed><<<1, kSize, 0, padder.get()>>>(image.get());
  return image.Holds([](int i) { return i % kStride < kColumns ? 0 : -1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_memset_2d
