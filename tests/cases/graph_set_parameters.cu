// Two kernel nodes need no edge, until new parameters point one at the other's array. The fix
// points it at a third.
// expect: error missing-graph-edge global A A

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_set_parameters {

constexpr int kThreads = 32;

__global__ void Fill(int* data, int value) {
  data[threadIdx.x] = value;  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> first(kThreads);
  const DeviceArray<int> second(kThreads);
  const DeviceArray<int> third(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  AddKernel(graph.get(), Fill, kThreads, first.get(), 1);
  cudaGraphNode_t node = AddKernel(graph.get(), Fill, kThreads, second.get(), 2);
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));

  int* target = kFixed ? third.get() : first.get();
  int value = 3;
  void* arguments[] = {static_cast<void*>(&target), &value};
  const cudaKernelNodeParams launch = OneBlock(Fill, kThreads, arguments);
  CHECK_CUDA(cudaGraphExecKernelNodeSetParams(executable.get(), node, &launch));
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  return first.HoldsOnly(1) && second.HoldsOnly(2) && third.HoldsOnly(3);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_set_parameters
