// A warp stores two matrices while another warp reads the second.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::stmatrix {

constexpr int kThreads = 64;

// A macro, so that the stores have the same source line on every architecture.
#if __CUDA_ARCH__ >= 900
#define STORE_TWO_MATRICES(tile, lane, first, second)                                            \
  asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};"                        \
               :                                                                                 \
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(&(tile)[(lane) % 16 * 4]))), \
                 "r"(first), "r"(second)                                                         \
               : "memory")
#else
#define STORE_TWO_MATRICES(tile, lane, first, second) \
  ((tile)[lane] = (first), (tile)[(lane) + 32] = (second))
#endif

template <bool kFixed>
__global__ void StoreMatrices(const int* in, int* out) {
  __shared__ __align__(16) int tile[kThreads];
  const int t = threadIdx.x;
  if (t < 32) {
    const int value = in[t];
    STORE_TWO_MATRICES(tile, t, value, -value);  // [A]
  }
  if (kFixed) __syncthreads();
  if (t >= 32) {
    out[t - 32] = tile[t];  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(32);
  const DeviceArray<int> out(32);
  StoreMatrices<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return -i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stmatrix
