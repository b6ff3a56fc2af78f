// A kernel node and a memset node need no edge, until an update points the memset at the kernel's
// array. The fix points it at a third.
// expect: error missing-graph-edge global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_exec_update {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

void AddNodes(const Graph& graph, int* produced, int* zeroed) {
  AddKernel(graph.get(), Produce, kThreads, produced);
  AddZeroing(graph.get(), zeroed, kThreads);
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const auto second = Iota(kThreads);
  const auto third = Iota(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  AddNodes(graph, data.get(), second.get());
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));

  const Graph update;
  AddNodes(update, data.get(), kFixed ? third.get() : data.get());
  cudaGraphExecUpdateResultInfo result = {};
  CHECK_CUDA(cudaGraphExecUpdate(executable.get(), update.get(), &result));
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));  // [B]
  return data.Holds([](int i) { return i + 1; }) && second.HoldsOnly(0) && third.HoldsOnly(0);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_exec_update
