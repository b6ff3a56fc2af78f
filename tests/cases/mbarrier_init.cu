// A warp arrives on an mbarrier with no barrier after its initialization.
// expect: error plain-vs-atomic shared A B
// needs: sm_90

#include <cuda/ptx>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/linger.cuh"

namespace cases::mbarrier_init {

template <bool kFixed>
__global__ void Meet(int* complete) {
  __shared__ cuda::std::uint64_t barrier;
  if (threadIdx.x == 0) {
    cuda::ptx::mbarrier_init(&barrier, 32);  // [A]
  }
  if constexpr (kFixed) __syncthreads();
  if (threadIdx.x >= 32) {
    if constexpr (!kFixed) Linger();
    cuda::ptx::mbarrier_arrive(&barrier);  // [B]
  }
  __syncthreads();
  if (threadIdx.x == 0) *complete = cuda::ptx::mbarrier_test_wait_parity(&barrier, 0) ? 1 : 0;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> complete(1);
  Meet<kFixed><<<1, 64>>>(complete.get());
  return complete.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::mbarrier_init
