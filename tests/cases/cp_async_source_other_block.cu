// One block clears what another copies.
// expect: error unsynchronized-blocks global A B
// needs: sm_80

#include "tests/cases/async.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/signals.cuh"

namespace cases::cp_async_source_other_block {

template <bool kFixed>
__global__ void Take(int* in, int* taken, int* out) {
  __shared__ int tile[32];
  const int t = threadIdx.x;
  if (blockIdx.x == 0) {
    COPY_ASYNC(&tile[t], &in[t]);  // [A]
    CommitCopies();
    WaitForCopies();
    out[t] = tile[t];
    if constexpr (kFixed) {
      __syncthreads();
      __threadfence();
      if (t == 0) Signal(taken);
    }
    return;
  }
  if constexpr (kFixed) {
    WaitFor(taken);
    __threadfence();
  }
  in[t] = -1;  // [B]
}

template <bool kFixed>
bool Run() {
  const auto in = Iota(32);
  const DeviceArray<int> taken(1);
  const DeviceArray<int> out(32);
  Take<kFixed><<<2, 32>>>(in.get(), taken.get(), out.get());
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_source_other_block
