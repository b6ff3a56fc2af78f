// A correct graph whose second kernel launches another graph from the device, fire and forget. That
// graph counts as part of the launch, so a kernel that follows in the stream may read its output.

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::device_graph {

constexpr int kThreads = 32;

__global__ void Add(int* values, int step) { values[threadIdx.x] += step; }

__global__ void Fire(cudaGraphExec_t graph, cudaError_t* result) {
  *result = cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}

bool Run() {
  const DeviceArray<int> values(kThreads);
  const DeviceArray<cudaError_t> result(1, [](int) { return cudaErrorUnknown; });
  const Stream stream;
  Synchronize();

  const Graph inner;
  AddKernel(inner.get(), Add, kThreads, values.get(), 10);
  const Executable fired(inner, cudaGraphInstantiateFlagDeviceLaunch);
  CHECK_CUDA(cudaGraphUpload(fired.get(), stream.get()));

  const Graph outer;
  cudaGraphNode_t add = AddKernel(outer.get(), Add, kThreads, values.get(), 1);
  cudaGraphNode_t fire = AddKernel(outer.get(), Fire, 1, fired.get(), result.get());
  AddEdge(outer.get(), add, fire);
  const Executable executable(outer);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  Add<<<1, kThreads, 0, stream.get()>>>(values.get(), 100);
  return result.HoldsOnly(cudaSuccess) && values.HoldsOnly(111);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::device_graph
