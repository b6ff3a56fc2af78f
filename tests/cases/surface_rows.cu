// Each warp stores a row of a surface, and loads the other warp's with no barrier between.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/textures.h"

namespace cases::surface_rows {

constexpr int kWidth = 32;

template <bool kFixed>
__global__ void Swap(cudaSurfaceObject_t surface, int* out) {
  const int x = threadIdx.x % kWidth * sizeof(int);
  const int row = threadIdx.x / kWidth;
  surf2Dwrite<int>(threadIdx.x, surface, x, row);  // [A]
  if (kFixed) __syncthreads();
  out[threadIdx.x] = surf2Dread<int>(surface, x, 1 - row);  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(2 * kWidth);
  const Array array(kWidth, 2);
  const Surface surface(array.resource());
  Swap<kFixed><<<1, 2 * kWidth>>>(surface.get(), out.get());
  return out.Holds([](int i) { return i ^ kWidth; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::surface_rows
