// A memset node has no edge to the kernel that writes the same array.
// expect: error missing-graph-edge global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_memset_node {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  cudaGraphNode_t zero = AddZeroing(graph.get(), data.get(), kThreads);
  cudaGraphNode_t produce = AddKernel(graph.get(), Produce, kThreads, data.get());
  if (kFixed) AddEdge(graph.get(), zero, produce);
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));  // [B]
  return data.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_memset_node
