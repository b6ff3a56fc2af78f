// A warp loads one matrix while the others write the rows after it, starting one word too early.
// Lanes 8 to 31 point at those rows in the fix too, but an x1 load ignores their addresses.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::ldmatrix_x1 {

constexpr int kThreads = 128;
constexpr int kRowWords = 4;

// A macro, so that the whole statement has one source line.
#define LOAD_ONE_MATRIX(fragment, row)                                \
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" \
               : "=r"(fragment)                                       \
               : "r"(row)                                             \
               : "memory")

template <bool kFixed>
__global__ void LoadMatrix(const int* in, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  const int t = threadIdx.x;
  if (t < 32) tile[t] = in[t];
  __syncthreads();
  if (t < 32) {
    const unsigned row = __cvta_generic_to_shared(&tile[t * kRowWords]);
    int fragment;
    LOAD_ONE_MATRIX(fragment, row);  // [A]
    out[t] = fragment;
  } else {
    tile[kFixed ? t : t - 1] = -t;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(32);
  const DeviceArray<int> out(32);
  LoadMatrix<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::ldmatrix_x1
