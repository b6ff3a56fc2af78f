// An edge from a kernel's launch-order port lets the next node start once its blocks have begun.
// expect: error missing-graph-edge global A B
// needs: sm_90
// needs: CUDA 13

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_launch_order_edge {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  cudaGraphNode_t produce = AddKernel(graph.get(), Produce, kThreads, data.get());
  cudaGraphNode_t consume = AddKernel(graph.get(), Consume, kThreads, data.get(), out.get());
  cudaGraphEdgeData edge = {};
  if constexpr (!kFixed) edge.from_port = cudaGraphKernelNodePortLaunchCompletion;
  CHECK_CUDA(cudaGraphAddDependencies(graph.get(), &produce, &consume, &edge, 1));
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_launch_order_edge
