// One warp stores a row of a surface, and another loads it with no barrier between.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/textures.h"

namespace cases::surface_rows {

constexpr int kWidth = 32;

template <bool kFixed>
__global__ void Swap(cudaSurfaceObject_t surface, int* out) {
  if (threadIdx.x < kWidth) surf2Dwrite<int>(threadIdx.x, surface, 4 * threadIdx.x, 1);  // [A]
  if (kFixed) __syncthreads();
  if (threadIdx.x < kWidth) return;
  out[threadIdx.x - kWidth] = surf2Dread<int>(surface, 4 * (threadIdx.x - kWidth), 1);  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kWidth);
  const Array array(kWidth, 2);
  const Surface surface(array.resource());
  Swap<kFixed><<<1, 2 * kWidth>>>(surface.get(), out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::surface_rows
