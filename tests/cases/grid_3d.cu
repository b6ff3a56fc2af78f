// A block of 5 x 3 x 3 threads is a warp and 13 lanes, so __syncwarp does not cover it. And the
// output's index leaves out the grid's third dimension.
// expect: error missing-barrier shared A B
// expect: error unsynchronized-blocks global C C

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::grid_3d {

constexpr int kThreads = 5 * 3 * 3;
constexpr int kBlocks = 2 * 3 * 2;

template <bool kFixed>
__global__ void Rotate(int* out) {
  __shared__ int tile[kThreads];
  const int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const int in_plane = blockIdx.y * gridDim.x + blockIdx.x;
  const int block = blockIdx.z * gridDim.y * gridDim.x + in_plane;
  tile[t] = t;  // [A]
  if (kFixed) {
    __syncthreads();
  } else {
    __syncwarp();
  }
  const int next = tile[(t + 1) % kThreads];                             // [B]
  out[(kFixed ? block : in_plane) * kThreads + t] = 100 * block + next;  // [C]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kBlocks * kThreads);
  Rotate<kFixed><<<dim3(2, 3, 2), dim3(5, 3, 3)>>>(out.get());
  return out.Holds([](int i) { return i / kThreads * 100 + (i + 1) % kThreads; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::grid_3d
