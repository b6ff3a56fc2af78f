// The threads release the stage of a block's cuda::pipeline before they read it.
// expect: error missing-barrier shared A B
// needs: sm_80

#include <cooperative_groups.h>

#include <cuda/pipeline>

#include "tests/cases/harness.h"
#include "tests/cases/launches.cuh"

namespace cases::pipeline_block_scope {

constexpr int kThreads = 64;
constexpr int kTiles = 2;

using State = cuda::pipeline_shared_state<cuda::thread_scope_block, 1>;

template <bool kFixed>
__global__ void Stream(int* in, int* out) {
  __shared__ int stage[kThreads];
  alignas(State) __shared__ char state[sizeof(State)];
  const int t = threadIdx.x;
  const cuda::aligned_size_t<4> word(sizeof(int));
  auto pipeline =
      cuda::make_pipeline(cooperative_groups::this_thread_block(), reinterpret_cast<State*>(state));
  for (int first = 0; first < kTiles * kThreads; first += kThreads) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&stage[t], &in[first + t], word, pipeline);  // [A]
    pipeline.producer_commit();
    pipeline.consumer_wait();
    if constexpr (!kFixed) pipeline.consumer_release();
    out[first + (t ^ 32)] = stage[t ^ 32];  // [B]
    if constexpr (kFixed) pipeline.consumer_release();
  }
}

template <bool kFixed>
bool Run() {
  return Copies(Stream<kFixed>, 1, kThreads, kTiles * kThreads);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::pipeline_block_scope
