// A copy on another stream overwrites the row of an array that a texture clamps to. The fix writes
// the row before it.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"
#include "tests/cases/textures.h"

namespace cases::texture_array {

constexpr int kWidth = 32;
constexpr int kRows = 4;
constexpr size_t kRow = kWidth * sizeof(int);

__global__ void Fetch(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex2D<int>(texture, threadIdx.x + 0.5F, 100.0F);  // [A]
}

void Upload(cudaArray_t to, int row, const int* from, cudaStream_t on) {
  CHECK_CUDA(cudaMemcpy2DToArrayAsync(to, 0, row, from, kRow, kRow, 1, kOnDevice, on));  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data = Iota(kWidth);
  const DeviceArray<int> out(kWidth);
  const Array array(kWidth, kRows);
  const Texture texture(array.resource());
  const Stream reader;
  const Stream writer;
  Upload(array.get(), kRows - 1, data.get(), writer.get());
  Synchronize();

  Fetch<<<1, kWidth, 0, reader.get()>>>(texture.get(), out.get());
  Upload(array.get(), kFixed ? kRows - 2 : kRows - 1, data.get(), writer.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::texture_array
