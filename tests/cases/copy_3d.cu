// A 3D copy fills a box inside a volume, so there are gaps between its rows and larger ones between
// its slices. A kernel writes all around the box, and the box's last cell too. The fix leaves that
// cell out, and orders nothing.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::copy_3d {

constexpr int kWidth = 8;
constexpr int kHeight = 4;
constexpr int kDepth = 4;
constexpr int kSize = kWidth * kHeight * kDepth;

// The box starts at (1, 1, 1).
constexpr int kBoxWidth = 5;
constexpr int kBoxHeight = 2;
constexpr int kBoxDepth = 2;
constexpr int kBoxSize = kBoxWidth * kBoxHeight * kBoxDepth;

// The index of a cell of the volume within the box, or -1 if it lies outside.
__host__ __device__ int IndexInBox(int cell) {
  const int x = cell % kWidth - 1;
  const int y = cell / kWidth % kHeight - 1;
  const int z = cell / (kWidth * kHeight) - 1;
  if (x < 0 || x >= kBoxWidth || y < 0 || y >= kBoxHeight || z < 0 || z >= kBoxDepth) return -1;
  return (z * kBoxHeight + y) * kBoxWidth + x;
}

template <bool kFixed>
__global__ void Surround(int* volume) {
  const int index = IndexInBox(threadIdx.x);
  if (index < 0 || (!kFixed && index == kBoxSize - 1)) {
    volume[threadIdx.x] = -1;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const PinnedArray box(kBoxSize);
  const DeviceArray<int> volume(kSize);
  const Stream copier;
  const Stream surrounder;
  Synchronize();

  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(box.get(), kBoxWidth * sizeof(int), kBoxWidth, kBoxHeight);
  copy.dstPtr = make_cudaPitchedPtr(volume.get(), kWidth * sizeof(int), kWidth, kHeight);
  copy.dstPos = make_cudaPos(sizeof(int), 1, 1);
  copy.extent = make_cudaExtent(kBoxWidth * sizeof(int), kBoxHeight, kBoxDepth);
  copy.kind = kToDevice;
  CHECK_CUDA(cudaMemcpy3DAsync(&copy, copier.get()));  // [A]
  Surround<kFixed><<<1, kSize, 0, surrounder.get()>>>(volume.get());
  return volume.Holds(IndexInBox);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::copy_3d
