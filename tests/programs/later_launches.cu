// Launches once, waits for its parent to die, and launches again: directly, in a graph, and a
// kernel that was not loaded before.

#include <unistd.h>

#include <cstdio>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::later_launches {

constexpr int kPatienceSeconds = 20;

template <int kStep>
__global__ void Add(int* values) {
  values[threadIdx.x] += kStep;
}

bool Run() {
  const DeviceArray<int> values(32);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK_CUDA(cudaStreamCreate(&stream));
  Add<1><<<1, 32, 0, stream>>>(values.get());
  Synchronize();
  const pid_t parent = getppid();
  std::puts("launched");
  std::fflush(stdout);
  for (int seconds = 0; seconds < kPatienceSeconds && getppid() == parent; ++seconds) sleep(1);

  Add<1><<<1, 32, 0, stream>>>(values.get());
  Synchronize();
  CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  Add<1><<<1, 32, 0, stream>>>(values.get());
  CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
  CHECK_CUDA(cudaGraphInstantiate(&executable, graph));
  CHECK_CUDA(cudaGraphLaunch(executable, stream));
  Add<10><<<1, 32, 0, stream>>>(values.get());
  const bool right = values.HoldsOnly(13);
  std::printf("finished: %s\n", right ? "right" : "wrong");
  return right;
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::later_launches
