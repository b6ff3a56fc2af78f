// Building and owning CUDA graphs. A case calls cudaGraphLaunch itself, because that line stands
// for the nodes that are no kernels.

#ifndef WARPSAN_TESTS_CASES_GRAPHS_H_
#define WARPSAN_TESTS_CASES_GRAPHS_H_

#include <cuda_runtime.h>

#include <type_traits>

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases {

class Graph {
 public:
  Graph() { CHECK_CUDA(cudaGraphCreate(&graph_, 0)); }

  // Captures what issue() puts on the stream, and on those that fork from it.
  template <typename Function>
  Graph(const Stream& stream, Function issue) {
    CHECK_CUDA(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
    issue();
    CHECK_CUDA(cudaStreamEndCapture(stream.get(), &graph_));
  }

  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { CHECK_CUDA(cudaGraphDestroy(graph_)); }

  cudaGraph_t get() const { return graph_; }

 private:
  cudaGraph_t graph_ = nullptr;
};

class Executable {
 public:
  explicit Executable(const Graph& graph, unsigned flags = 0) {
    CHECK_CUDA(cudaGraphInstantiate(&executable_, graph.get(), flags));
  }
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable() { CHECK_CUDA(cudaGraphExecDestroy(executable_)); }

  cudaGraphExec_t get() const { return executable_; }

 private:
  cudaGraphExec_t executable_ = nullptr;
};

// Gives back the memory of allocation nodes at the end of its scope. Declare it before the graphs.
class GraphMemory {
 public:
  GraphMemory() = default;
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory() { CHECK_CUDA(cudaDeviceGraphMemTrim(0)); }
};

// Describes a launch of one block.
template <typename... Parameters>
cudaKernelNodeParams OneBlock(void (*kernel)(Parameters...), int threads, void** arguments) {
  cudaKernelNodeParams launch = {};
  launch.func = reinterpret_cast<void*>(kernel);
  launch.gridDim = dim3(1);
  launch.blockDim = dim3(threads);
  launch.kernelParams = arguments;
  return launch;
}

// Adds a node of one block, with no edges.
template <typename... Parameters>
cudaGraphNode_t AddKernel(cudaGraph_t graph, void (*kernel)(Parameters...), int threads,
                          std::type_identity_t<Parameters>... arguments) {
  void* addresses[] = {static_cast<void*>(&arguments)...};
  const cudaKernelNodeParams launch = OneBlock(kernel, threads, addresses);
  cudaGraphNode_t node = nullptr;
  CHECK_CUDA(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  return node;
}

// Adds a memset node that zeroes `size` ints, with no edges.
inline cudaGraphNode_t AddZeroing(cudaGraph_t graph, int* data, int size) {
  cudaMemsetParams zeroing = {};
  zeroing.dst = data;
  zeroing.elementSize = sizeof(int);
  zeroing.width = size;
  zeroing.height = 1;
  cudaGraphNode_t node = nullptr;
  CHECK_CUDA(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &zeroing));
  return node;
}

struct AllocationNode {
  cudaGraphNode_t node;
  int* data;
};

// Adds a node that allocates `size` ints, with no edges.
inline AllocationNode AddAllocation(cudaGraph_t graph, int size) {
  cudaMemAllocNodeParams allocation = {};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location.type = cudaMemLocationTypeDevice;
  allocation.bytesize = size * sizeof(int);
  cudaGraphNode_t node = nullptr;
  CHECK_CUDA(cudaGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation));
  return {node, static_cast<int*>(allocation.dptr)};
}

inline void AddFree(cudaGraph_t graph, int* data, cudaGraphNode_t after) {
  cudaGraphNode_t node = nullptr;
  CHECK_CUDA(cudaGraphAddMemFreeNode(&node, graph, &after, 1, data));
}

inline void AddEdge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to) {
#if CUDART_VERSION >= 13000
  CHECK_CUDA(cudaGraphAddDependencies(graph, &from, &to, nullptr, 1));
#else
  CHECK_CUDA(cudaGraphAddDependencies(graph, &from, &to, 1));
#endif
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_GRAPHS_H_
