// The producer is the last node of a child graph, which has no edge to the consumer beside it.
// expect: error missing-graph-edge global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_child {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

__global__ void Fill(int* data, int value) { data[threadIdx.x] = value; }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> unrelated(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  const Graph inner;
  cudaGraphNode_t fill = AddKernel(inner.get(), Fill, kThreads, unrelated.get(), 7);
  cudaGraphNode_t produce = AddKernel(inner.get(), Produce, kThreads, data.get());
  AddEdge(inner.get(), fill, produce);

  const Graph graph;
  cudaGraphNode_t child = nullptr;
  CHECK_CUDA(cudaGraphAddChildGraphNode(&child, graph.get(), nullptr, 0, inner.get()));
  cudaGraphNode_t consume = AddKernel(graph.get(), Consume, kThreads, data.get(), out.get());
  if (kFixed) AddEdge(graph.get(), child, consume);
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_child
