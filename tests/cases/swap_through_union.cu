// A float maximum made of a compare-and-swap loop and a union. Another warp reads the result early.
// expect: warning plain-vs-atomic global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::swap_through_union {

constexpr int kThreads = 64;

__device__ void AtomicMax(float* target, float value) {
  union {
    float number;
    unsigned bits;
  } old, next;
  old.number = *target;
  unsigned assumed;
  do {
    assumed = old.bits;
    next.number = fmaxf(old.number, value);
    old.bits = atomicCAS(reinterpret_cast<unsigned*>(target), assumed, next.bits);  // [A]
  } while (assumed != old.bits);
}

template <bool kFixed>
__global__ void Maximum(float* maximum, float* out) {
  const int t = threadIdx.x;
  if (t < kThreads && t % 32 < 4) AtomicMax(maximum, static_cast<float>(t));
  if (kFixed) __syncthreads();
  if (t == kThreads) *out = *maximum;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<float> maximum(1);
  const DeviceArray<float> out(1);
  Maximum<kFixed><<<1, kThreads + 1>>>(maximum.get(), out.get());
  return out.HoldsOnly(35);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::swap_through_union
