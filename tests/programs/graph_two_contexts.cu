// One graph has a kernel in the primary context, and one in a second context that has launched
// nothing. The racy form captures them side by side.
// expect: error missing-graph-edge global A B

#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_two_contexts {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = -1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const PinnedArray data(kThreads);
  const PinnedArray out(kThreads);
  const Stream first;
  CUcontext context = nullptr;
  CHECK_DRIVER(cuCtxCreate, &context, nullptr, 0, 0);
  const Stream second;
  CHECK_DRIVER(cuCtxPopCurrent, &context);

  const Graph graph(first, [&] {
    if (!kFixed) second.Follow(first);
    Produce<<<1, kThreads, 0, first.get()>>>(data.get());
    if (kFixed) second.Follow(first);
    CHECK_DRIVER(cuCtxPushCurrent, context);
    Consume<<<1, kThreads, 0, second.get()>>>(data.get(), out.get());
    first.Follow(second);
    CHECK_DRIVER(cuCtxPopCurrent, &context);
  });
  const Executable executable(graph);
  for (int i = 0; i < 2; ++i) CHECK_CUDA(cudaGraphLaunch(executable.get(), first.get()));
  CHECK_CUDA(cudaStreamSynchronize(first.get()));
  return out.get()[0] == -1;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_two_contexts
