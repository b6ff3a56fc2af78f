// A capture forks to a second stream before the producer, and has no event after it.
// expect: error missing-graph-edge global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_captured_fork {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data(kThreads);
  const DeviceArray<int> out(kThreads);
  const Stream producer;
  const Stream consumer;
  Synchronize();

  const Graph graph(producer, [&] {
    consumer.Follow(producer);
    Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
    if (kFixed) consumer.Follow(producer);
    Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
    producer.Follow(consumer);
  });
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), producer.get()));
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_captured_fork
