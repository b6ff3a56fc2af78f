// A kernel node lacks a barrier. The graph is uploaded, which runs nothing, and replayed three
// times.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_kernel_race {

constexpr int kThreads = 64;

template <bool kFixed>
__global__ void Reverse(int* data) {
  __shared__ int tile[kThreads];
  const int t = threadIdx.x;
  tile[t] = data[t];  // [A]
  if (kFixed) __syncthreads();
  data[t] = tile[kThreads - 1 - t];  // [B]
}

template <bool kFixed>
bool Run() {
  const auto data = Iota(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  AddKernel(graph.get(), Reverse<kFixed>, kThreads, data.get());
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphUpload(executable.get(), stream.get()));
  for (int replay = 0; replay < 3; ++replay) {
    CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  }
  return data.Holds([](int i) { return kThreads - 1 - i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_kernel_race
