// A memcpy node fills one column of a matrix, and a kernel beside it the first. An update moves the
// node's column: to the first, or in the fix to the third.
// expect: error missing-graph-edge global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_moved_copy {

constexpr int kRows = 8;
constexpr int kColumns = 4;

__global__ void FillFirstColumn(int* matrix) {
  matrix[threadIdx.x * kColumns] = -1;  // [A]
}

cudaMemcpy3DParms CopyToColumn(int* column, int* matrix, int index) {
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(column, sizeof(int), 1, kRows);
  copy.dstPtr = make_cudaPitchedPtr(matrix, kColumns * sizeof(int), kColumns, kRows);
  copy.dstPos = make_cudaPos(index * sizeof(int), 0, 0);
  copy.extent = make_cudaExtent(sizeof(int), kRows, 1);
  copy.kind = kOnDevice;
  return copy;
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> column(kRows, [](int) { return 7; });
  const DeviceArray<int> matrix(kRows * kColumns);
  const Stream stream;
  Synchronize();

  const auto build = [&](const Graph& graph, int index) {
    AddKernel(graph.get(), FillFirstColumn, kRows, matrix.get());
    const cudaMemcpy3DParms copy = CopyToColumn(column.get(), matrix.get(), index);
    cudaGraphNode_t node = nullptr;
    CHECK_CUDA(cudaGraphAddMemcpyNode(&node, graph.get(), nullptr, 0, &copy));
  };
  const Graph graph;
  build(graph, 1);
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));

  const Graph moved;
  build(moved, kFixed ? 2 : 0);
  cudaGraphExecUpdateResultInfo result;
  // The driver may refuse to update a copy of several rows.
  const bool updated = cudaGraphExecUpdate(executable.get(), moved.get(), &result) == cudaSuccess;
  cudaGetLastError();
  const Executable anew(moved);
  CHECK_CUDA(cudaGraphLaunch(updated ? executable.get() : anew.get(), stream.get()));  // [B]
  return matrix.Holds([](int i) { return i % kColumns == 0 ? -1 : i % kColumns < 3 ? 7 : 0; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_moved_copy
