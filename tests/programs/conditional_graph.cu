// A correct graph, replayed twice: a kernel, an IF node, a WHILE node that takes three turns, and a
// kernel. All four work on one array.

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::conditional_graph {

constexpr int kThreads = 32;
constexpr int kTurns = 3;
constexpr int kReplays = 2;

__global__ void Start(int* values, cudaGraphConditionalHandle branch) {
  values[threadIdx.x] = 0;
  if (threadIdx.x == 0) cudaGraphSetConditional(branch, 1);
}

__global__ void Branch(int* values) { values[threadIdx.x] += 100 * threadIdx.x; }

__global__ void Turn(int* values, cudaGraphConditionalHandle loop) {
  const int value = ++values[threadIdx.x];
  if (threadIdx.x == 0) cudaGraphSetConditional(loop, value < kTurns);
}

__global__ void Finish(const int* values, int* totals) {
  totals[threadIdx.x] += values[threadIdx.x];
}

struct Conditional {
  cudaGraphNode_t node;
  cudaGraph_t body;  // The node owns it.
};

Conditional AddConditional(const Graph& graph, cudaGraphConditionalNodeType type,
                           cudaGraphConditionalHandle handle, cudaGraphNode_t after) {
  cudaGraphNodeParams parameters = {};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional.handle = handle;
  parameters.conditional.type = type;
  parameters.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  CHECK_CUDA(cudaGraphAddNode(&node, graph.get(), &after, nullptr, 1, &parameters));
  return {node, parameters.conditional.phGraph_out[0]};
}

bool Run() {
  const DeviceArray<int> values(kThreads);
  const DeviceArray<int> totals(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph;
  cudaGraphConditionalHandle taken = 0;
  cudaGraphConditionalHandle again = 0;
  CHECK_CUDA(cudaGraphConditionalHandleCreate(&taken, graph.get(), 0, cudaGraphCondAssignDefault));
  CHECK_CUDA(cudaGraphConditionalHandleCreate(&again, graph.get(), 1, cudaGraphCondAssignDefault));
  cudaGraphNode_t start = AddKernel(graph.get(), Start, kThreads, values.get(), taken);
  const Conditional branch = AddConditional(graph, cudaGraphCondTypeIf, taken, start);
  AddKernel(branch.body, Branch, kThreads, values.get());
  const Conditional loop = AddConditional(graph, cudaGraphCondTypeWhile, again, branch.node);
  AddKernel(loop.body, Turn, kThreads, values.get(), again);
  cudaGraphNode_t finish = AddKernel(graph.get(), Finish, kThreads, values.get(), totals.get());
  AddEdge(graph.get(), loop.node, finish);

  const Executable executable(graph);
  for (int replay = 0; replay < kReplays; ++replay) {
    CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  }
  return totals.Holds([](int i) { return kReplays * (100 * i + kTurns); });
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::conditional_graph
