// The nodes are made in the reverse of the order of their edges, and the graph is destroyed before
// its executable is launched. The edge from the copier to the consumer is missing.
// expect: error missing-graph-edge global A B

#include <optional>

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_destroyed_original {

constexpr int kThreads = 32;

__global__ void Produce(int* data) { data[threadIdx.x] = threadIdx.x + 1; }

__global__ void Copy(const int* data, int* copy) {
  copy[threadIdx.x] = data[threadIdx.x];  // [A]
}

__global__ void Consume(const int* copy, int* out) {
  out[threadIdx.x] = copy[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> copy(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  std::optional<Executable> executable;
  {
    const Graph graph;
    cudaGraphNode_t consume = AddKernel(graph.get(), Consume, kThreads, copy.get(), out.get());
    cudaGraphNode_t copier = AddKernel(graph.get(), Copy, kThreads, data.get(), copy.get());
    cudaGraphNode_t produce = AddKernel(graph.get(), Produce, kThreads, data.get());
    AddEdge(graph.get(), produce, copier);
    AddEdge(graph.get(), kFixed ? copier : produce, consume);
    executable.emplace(graph);
  }
  for (int i = 0; i < 3; ++i) CHECK_CUDA(cudaGraphLaunch(executable->get(), stream.get()));
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_destroyed_original
