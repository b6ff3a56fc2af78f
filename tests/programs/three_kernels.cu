// Kernels of one module for the filters to choose among. They are launched in turn twice, then as a
// graph that is replayed twice, then in turn again: 15 launches.
// expect: error unsynchronized-blocks global A A
// expect: error unsynchronized-blocks global B B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"

namespace cases::three_kernels {

__global__ void Alpha(int* counters, int stride) {
  ++counters[blockIdx.x * stride];  // [A]
}

__global__ void Beta(int* counters, int stride) {
  --counters[blockIdx.x * stride];  // [B]
}

__global__ void Gamma(int* counters) { ++counters[blockIdx.x]; }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> scratch(2);
  const DeviceArray<int> rounds(2);
  Synchronize();
  const Stream stream;
  const auto launch_all = [&] {
    Alpha<<<2, 1, 0, stream.get()>>>(scratch.get(), kFixed ? 1 : 0);
    Beta<<<2, 1, 0, stream.get()>>>(scratch.get(), kFixed ? 1 : 0);
    Gamma<<<2, 1, 0, stream.get()>>>(rounds.get());
  };
  launch_all();
  launch_all();
  const Graph graph(stream, launch_all);
  const Executable executable(graph);
  for (int i = 0; i < 2; ++i) CHECK_CUDA(cudaGraphLaunch(executable.get(), stream.get()));
  launch_all();
  return rounds.HoldsOnly(5);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::three_kernels
