// A warp tells a thread of its block through an mbarrier, and that thread tells another block
// through a flag. It sets the flag before it has waited.
// expect: error early-signal global A B
// needs: sm_90

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/mbarrier.cuh"
#include "tests/cases/signals.cuh"

namespace cases::mbarrier_then_flag {

template <bool kFixed>
__global__ void Relay(int* data, int* ready, int* out) {
  __shared__ Mbarrier written;
  const int t = threadIdx.x;
  if (t == 0) written.Init(32);
  __syncthreads();
  if (blockIdx.x == 0 && t < 32) data[t] = t + 1;  // [A]
  if (blockIdx.x == 1) {
    if (t >= 32) return;
    WaitFor(ready);
    __threadfence();
    out[t] = data[t];  // [B]
  } else if (t < 32) {
    written.Arrive();
  } else if (t == 32) {
    if constexpr (kFixed) written.Wait();
    __threadfence();
    Signal(ready);
    if constexpr (!kFixed) written.Wait();
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(32);
  const DeviceArray<int> ready(1);
  const DeviceArray<int> out(32);
  Relay<kFixed><<<2, 64>>>(data.get(), ready.get(), out.get());
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_then_flag
