// Two streams add to the same counters, which needs no order. But only one of them follows the
// memset that clears the counters.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_atomics {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Count(int* counters) {
  atomicAdd(&counters[threadIdx.x], 1);  // [B]
}

template <bool kFixed>
bool Run() {
  const auto counters = Iota(kThreads);
  const Stream first;
  const Stream second;
  Synchronize();

  CHECK_CUDA(cudaMemsetAsync(counters.get(), 0, kBytes, first.get()));  // [A]
  if (kFixed) second.Follow(first);
  Count<<<1, kThreads, 0, first.get()>>>(counters.get());
  Count<<<1, kThreads, 0, second.get()>>>(counters.get());
  return counters.HoldsOnly(2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_atomics
