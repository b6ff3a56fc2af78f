// One lane stores to a word that the other lanes read. The fix makes both accesses atomic at
// system scope, as cuda::atomic does by default, which gives the same machine code as `volatile`.
// expect: warning missing-warp-sync global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::system_scope {

template <bool kFixed>
__global__ void Publish(int* word, int* out) {
  int seen = 0;
  if (kFixed) {
    if (threadIdx.x == 0) asm volatile("st.relaxed.sys.b32 [%0], 1;" ::"l"(word) : "memory");
    asm volatile("ld.relaxed.sys.b32 %0, [%1];" : "=r"(seen) : "l"(word) : "memory");
  } else {
    volatile int* shared_word = word;
    if (threadIdx.x == 0) *shared_word = 1;  // [A]
    seen = *shared_word;                     // [B]
  }
  out[threadIdx.x] = seen <= 1;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> word(1);
  const DeviceArray<int> out(32);
  Publish<kFixed><<<1, 32>>>(word.get(), out.get());
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::system_scope
