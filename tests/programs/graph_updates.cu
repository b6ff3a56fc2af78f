// Correct graphs that change between replays: a chain of kernels gets other functions, by
// each kind of update and with other launches between. Another has a chain beside a conditional
// node.

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_updates {

constexpr int kThreads = 32;
constexpr int kChain = 3;

template <int kAmount>
__global__ void Add(int* values) {
  values[threadIdx.x] += kAmount;
}

cudaGraphNode_t AddChain(cudaGraph_t graph, void (*kernel)(int*), int* values) {
  cudaGraphNode_t last = AddKernel(graph, kernel, kThreads, values);
  for (int i = 1; i < kChain; ++i) {
    cudaGraphNode_t next = AddKernel(graph, kernel, kThreads, values);
    AddEdge(graph, last, next);
    last = next;
  }
  return last;
}

bool Update() {
  const DeviceArray<int> values(kThreads);
  const Stream stream;
  Synchronize();
  int* pointer = values.get();
  const Graph graph;
  cudaGraphNode_t last = AddChain(graph.get(), Add<1>, pointer);
  const Executable executable(graph);
  const auto replay = [&] {
    CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
    Add<0><<<1, kThreads, 0, stream.get()>>>(pointer);
  };
  replay();

  void* arguments[] = {static_cast<void*>(&pointer)};
  const cudaKernelNodeParams other = OneBlock(Add<10>, kThreads, arguments);
  CHECK_CUDA(cudaGraphExecKernelNodeSetParams(executable.get(), last, &other));
  replay();

  const Graph newer;
  AddChain(newer.get(), Add<100>, pointer);
  cudaGraphExecUpdateResultInfo result;
  CHECK_CUDA(cudaGraphExecUpdate(executable.get(), newer.get(), &result));
  CHECK_CUDA(cudaGraphUpload(executable.get(), stream.get()));
  replay();
  return values.HoldsOnly(3 + 12 + 300);
}

bool RunBesideCondition() {
  const DeviceArray<int> values(kThreads);
  const DeviceArray<int> in_body(kThreads);
  const Stream stream;
  Synchronize();
  const Graph graph;
  AddChain(graph.get(), Add<1>, values.get());
  cudaGraphNodeParams condition = {};
  condition.type = cudaGraphNodeTypeConditional;
  CHECK_CUDA(cudaGraphConditionalHandleCreate(&condition.conditional.handle, graph.get(), 1,
                                              cudaGraphCondAssignDefault));
  condition.conditional.type = cudaGraphCondTypeIf;
  condition.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  CHECK_CUDA(cudaGraphAddNode(&node, graph.get(), nullptr, nullptr, 0, &condition));
  AddKernel(condition.conditional.phGraph_out[0], Add<10>, kThreads, in_body.get());
  AddEdge(graph.get(), node, AddKernel(graph.get(), Add<100>, kThreads, in_body.get()));
  const Executable executable(graph);
  for (int i = 0; i < 2; ++i) CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  return values.HoldsOnly(2 * kChain) && in_body.HoldsOnly(220);
}

bool Run() { return Update() && RunBesideCondition(); }

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::graph_updates
