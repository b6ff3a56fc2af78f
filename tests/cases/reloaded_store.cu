// Thread 0 saves its row's offset for a later kernel, and the whole block loads it from there. A
// fence makes nobody wait, so it is no substitute for the barrier.
// expect: error missing-barrier global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::reloaded_store {

constexpr int kRows = 2;
constexpr int kColumns = 64;

template <bool kFixed>
__global__ void SubtractFirst(const int* in, int* offsets, int* out) {
  const int row = blockIdx.x;
  const int i = row * kColumns + threadIdx.x;
  if (threadIdx.x == 0) {
    offsets[row] = in[i];  // [A]
  }
  __threadfence();
  if constexpr (kFixed) __syncthreads();
  out[i] = in[i] - offsets[row];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kRows * kColumns);
  const DeviceArray<int> offsets(kRows);
  const DeviceArray<int> out(kRows * kColumns);
  SubtractFirst<kFixed><<<kRows, kColumns>>>(in.get(), offsets.get(), out.get());
  return out.Holds([](int i) { return i % kColumns; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::reloaded_store
