// A race, and then stores to an address that does not exist, while other blocks are recording.
// Those stores never happen, so they are no race.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::illegal_address {

constexpr int kThreads = 128;
constexpr int kBlocks = 4096;

template <bool kFixed>
__global__ void RaceThenFault(int* out, int* nowhere) {
  __shared__ int tile[kThreads];
  tile[threadIdx.x] = threadIdx.x;  // [A]
  if (kFixed) __syncthreads();
  const int other = tile[threadIdx.x ^ 32];  // [B]
  __syncthreads();
  out[blockIdx.x * kThreads + threadIdx.x] = other;
  if (blockIdx.x == 100) *nowhere = other;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> out(kBlocks * kThreads);
  RaceThenFault<kFixed><<<kBlocks, kThreads>>>(out.get(), nullptr);
  Synchronize();
  return true;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::illegal_address
