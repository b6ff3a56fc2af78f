// One kernel, launched directly and then twice in a graph.

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::graph {

__global__ void Increment(int* values) { ++values[threadIdx.x]; }

bool Run() {
  const DeviceArray<int> values(32);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK_CUDA(cudaStreamCreate(&stream));
  Increment<<<1, 32, 0, stream>>>(values.get());
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  Increment<<<1, 32, 0, stream>>>(values.get());
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < 2; ++i) CHECK_CUDA(cudaGraphLaunch(executable, stream));
  return values.HoldsOnly(3);
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::graph
