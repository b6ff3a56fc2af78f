// An allocation node has an edge to the kernel that reads the block, but not to the one that writes
// it first.
// expect: error unordered-allocation global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_allocation_node {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) { out[threadIdx.x] = data[threadIdx.x]; }

template <bool kFixed>
bool Run() {
  const GraphMemory memory;
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  const AllocationNode scratch = AddAllocation(graph.get(), kThreads);
  cudaGraphNode_t produce = AddKernel(graph.get(), Produce, kThreads, scratch.data);
  cudaGraphNode_t consume = AddKernel(graph.get(), Consume, kThreads, scratch.data, out.get());
  AddEdge(graph.get(), scratch.node, kFixed ? produce : consume);
  AddEdge(graph.get(), produce, consume);
  AddFree(graph.get(), scratch.data, consume);
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));  // [B]
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_allocation_node
