// A memset node and a kernel node have no edge to the kernel whose output they overwrite. The racy
// form disables one of them, and the fix both.
// expect: error missing-graph-edge global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_disabled_node {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Spoil(int* data) {
  data[threadIdx.x] = -1;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  AddKernel(graph.get(), Produce, kThreads, data.get());
  cudaGraphNode_t spoil = AddKernel(graph.get(), Spoil, kThreads, data.get());
  cudaGraphNode_t zero = AddZeroing(graph.get(), data.get(), kThreads);
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphNodeSetEnabled(executable.get(), zero, 0));
  CHECK_CUDA(cudaGraphNodeSetEnabled(executable.get(), spoil, kFixed ? 0 : 1));
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  return data.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_disabled_node
