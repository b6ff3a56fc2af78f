// Two warps write alternate bytes of the same words, which is no race. One index is off by one.
// expect: error missing-barrier global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::adjacent_bytes {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Interleave(char* out) {
  const int t = threadIdx.x;
  int index = t % 32 * 2 + t / 32;
  if (!kFixed && t == kThreads - 1) --index;
  out[index] = static_cast<char>(t);  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<char> out(kThreads);
  Interleave<kFixed><<<1, kThreads>>>(out.get());
  return out.Holds([](int i) { return i / 2 + i % 2 * 32; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::adjacent_bytes
