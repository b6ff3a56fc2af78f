// The main loop fetches one tile more than it uses. That copy is still in flight when the epilogue
// reuses the buffer.
// expect: error missing-wait shared A B
// needs: sm_80

#include "tests/cases/async.cuh"
#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::cp_async_epilogue {

constexpr int kThreads = 64;
constexpr int kTiles = 2;

template <bool kFixed>
__global__ void Sum(const int* in, int* out) {
  __shared__ int stages[2][kThreads];
  const int t = threadIdx.x;
  int sum = 0;
  COPY_ASYNC(&stages[0][t], &in[t]);
  CommitCopies();
  for (int next = 1; next <= kTiles; ++next) {
    COPY_ASYNC(&stages[next % 2][t], &in[next * kThreads + t]);  // [A]
    CommitCopies();
    WaitForCopies<1>();
    sum += stages[(next - 1) % 2][t];
  }
  if constexpr (kFixed) WaitForCopies();
  __syncthreads();
  stages[kTiles % 2][t ^ 32] = sum;  // [B]
  WaitForCopies();
  __syncthreads();
  out[t] = stages[kTiles % 2][t];
}

template <bool kFixed>
bool Run() {
  const auto in = Iota((kTiles + 1) * kThreads);
  const DeviceArray<int> out(kThreads);
  Sum<kFixed><<<1, kThreads>>>(in.get(), out.get());
  return out.Holds([](int i) { return 2 * (i ^ 32) + kThreads; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::cp_async_epilogue
