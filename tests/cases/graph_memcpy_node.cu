// A copy node has no edge from the kernel that writes its source.
// expect: error missing-graph-edge global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_memcpy_node {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  cudaGraphNode_t produce = AddKernel(graph.get(), Produce, kThreads, data.get());
  cudaGraphNode_t copy = nullptr;
  CHECK_CUDA(cudaGraphAddMemcpyNode1D(&copy, graph.get(), nullptr, 0, out.get(), data.get(), kBytes,
                                      kOnDevice));
  if (kFixed) AddEdge(graph.get(), produce, copy);
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));  // [B]
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_memcpy_node
