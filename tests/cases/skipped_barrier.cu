// A barrier stands in a branch that only two of four warps take. The GPU pairs it with the others'
// next barrier, so they read the tile before those two have written it.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::skipped_barrier {

constexpr int kThreads = 128;
constexpr int kLeaders = 64;

template <bool kFixed>
__global__ void Reverse(int* out, int leaders) {
  __shared__ int partners[kLeaders];
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  int value = t;
  if (t < leaders) {
    partners[t] = t ^ 32;
    if constexpr (!kFixed) {
      __syncthreads();  // Only the leaders come here.
      value = partners[t ^ 32];
    }
  }
  if constexpr (kFixed) {
    __syncthreads();
    if (t < leaders) value = partners[t ^ 32];
  }
  tile[t] = value;  // [A]
  __syncthreads();
  out[t] = tile[kThreads - 1 - t];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kThreads);
  Reverse<kFixed><<<1, kThreads>>>(out.get(), kLeaders);
  return out.Holds([](int i) { return kThreads - 1 - i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::skipped_barrier
