// A thread puts two batches into its cuda::pipeline, waits for one, and reads both.
// expect: error missing-wait shared A B
// needs: sm_80

#include <cuda/pipeline>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::pipeline_thread_scope {

template <bool kFixed>
__global__ void Stage(int* in, int* out) {
  __shared__ int tile[64];
  const int t = threadIdx.x;
  const cuda::aligned_size_t<4> word(sizeof(int));
  auto pipeline = cuda::make_pipeline();
  for (int i = t; i < 64; i += 32) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&tile[i], &in[i], word, pipeline);  // [A]
    pipeline.producer_commit();
  }
  pipeline.consumer_wait();
  out[t] = tile[t];
  pipeline.consumer_release();
  if constexpr (kFixed) pipeline.consumer_wait();
  out[t + 32] = tile[t + 32];  // [B]
  if constexpr (!kFixed) pipeline.consumer_wait();
  pipeline.consumer_release();
}

template <bool kFixed>
bool Run() {
  return Copies(Stage<kFixed>, 1, 32, 64);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::pipeline_thread_scope
