// The tile is written by rows and read by columns, with no barrier in between.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::transpose {

constexpr int kTile = 8;
constexpr int kSide = 2 * kTile;

template <bool kFixed>
__global__ void Transpose(const int* in, int* out) {
  __shared__ int tile[kTile][kTile + 1];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int left = blockIdx.x * kTile;
  const int top = blockIdx.y * kTile;
  tile[y][x] = in[(top + y) * kSide + left + x];  // [A]
  if (kFixed) __syncthreads();
  out[(left + y) * kSide + top + x] = tile[x][y];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kSide * kSide);
  const DeviceArray<int> out(kSide * kSide);
  Transpose<kFixed><<<dim3(2, 2), dim3(kTile, kTile)>>>(in.get(), out.get());
  return out.Holds([](int i) { return i % kSide * kSide + i / kSide; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::transpose
