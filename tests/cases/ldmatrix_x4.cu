// A warp loads four matrices while another warp changes the last word of the fourth.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::ldmatrix_x4 {

constexpr int kThreads = 128;
constexpr int kRowWords = 4;

// A macro, so that the whole statement has one source line.
#define LOAD_FOUR_MATRICES(fragment, row)                                                       \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"               \
               : "=r"((fragment).x), "=r"((fragment).y), "=r"((fragment).z), "=r"((fragment).w) \
               : "r"(row)                                                                       \
               : "memory")

template <bool kFixed>
__global__ void LoadMatrices(const int* in, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = in[t];
  __syncthreads();
  if (t == kThreads - 1) {
    tile[t] = -1;  // [A]
  }
  if (kFixed) __syncthreads();
  if (t < 32) {
    const unsigned row = __cvta_generic_to_shared(&tile[t * kRowWords]);
    int4 fragment;
    LOAD_FOUR_MATRICES(fragment, row);  // [B]
    out[t] = fragment.x + fragment.y + fragment.z + fragment.w;
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(kThreads);
  const DeviceArray<int> out(32);
  LoadMatrices<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return 4 * i + 192 - (i == 31 ? kThreads : 0); });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::ldmatrix_x4
