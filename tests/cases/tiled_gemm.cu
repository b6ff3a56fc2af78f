// The next tiles are loaded while the last ones are still in use. A row of the left tile stays
// within one warp, but a column of the right tile is shared by both.
// expect: warning missing-warp-sync shared A C
// expect: error missing-barrier shared B C

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::tiled_gemm {

constexpr int kTile = 8;
constexpr int kDepth = 2 * kTile;

template <bool kFixed>
__global__ void Multiply(const float* left, const float* right, float* out) {
  __shared__ float left_tile[kTile][kTile];
  __shared__ float right_tile[kTile][kTile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  float sum = 0;
  for (int start = 0; start < kDepth; start += kTile) {
    left_tile[y][x] = left[y * kDepth + start + x];     // [A]
    right_tile[y][x] = right[(start + y) * kTile + x];  // [B]
    __syncthreads();
    for (int k = 0; k < kTile; ++k) {
      sum += left_tile[y][k] * right_tile[k][x];  // [C]
    }
    if (kFixed) __syncthreads();
  }
  out[y * kTile + x] = sum;
}

template <bool kFixed>
bool Run() {
  const auto left = Iota<float>(kTile * kDepth);
  const auto right = Iota<float>(kDepth * kTile);
  const DeviceArray<float> out(kTile * kTile);
  Multiply<kFixed><<<1, dim3(kTile, kTile)>>>(left.get(), right.get(), out.get());
  return out.Holds([](int i) {
    int sum = 0;
    for (int k = 0; k < kDepth; ++k) sum += (i / kTile * kDepth + k) * (k * kTile + i % kTile);
    return sum;
  });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::tiled_gemm
