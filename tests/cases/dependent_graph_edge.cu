// A captured dependent launch becomes a programmatic edge, which orders only what comes after the
// wait. The read comes before it.
// expect: error missing-dependency-wait global A B
// needs: sm_90

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::dependent_graph_edge {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  cudaTriggerProgrammaticLaunchCompletion();
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

template <bool kFixed>
__global__ void AddBias(const int* biases, const int* data, int* out) {
  const int bias = biases[threadIdx.x];
  if constexpr (kFixed) cudaGridDependencySynchronize();
  const int value = data[threadIdx.x];  // [B]
  if constexpr (!kFixed) cudaGridDependencySynchronize();
  out[threadIdx.x] = value + bias;
}

template <bool kFixed>
bool Run() {
  const auto biases = Iota(kThreads);
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  const Graph graph(stream, [&] {
    Produce<<<1, kThreads, 0, stream.get()>>>(data.get());
    LaunchDependent(AddBias<kFixed>, kThreads, stream, biases.get(), data.get(), out.get());
  });
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  return out.Holds([](int i) { return 2 * i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::dependent_graph_edge
