// One graph waits for an event that another records, but the record node comes before the producer.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::graph_event_nodes {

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
  const Event produced;
  Synchronize();

  const Graph first;
  cudaGraphNode_t produce = AddKernel(first.get(), Produce, kThreads, data.get());
  cudaGraphNode_t record = nullptr;
  CHECK_CUDA(cudaGraphAddEventRecordNode(&record, first.get(), nullptr, 0, produced.get()));
  if (kFixed) {
    AddEdge(first.get(), produce, record);
  } else {
    AddEdge(first.get(), record, produce);
  }

  const Graph second;
  cudaGraphNode_t wait = nullptr;
  CHECK_CUDA(cudaGraphAddEventWaitNode(&wait, second.get(), nullptr, 0, produced.get()));
  cudaGraphNode_t consume = AddKernel(second.get(), Consume, kThreads, data.get(), out.get());
  AddEdge(second.get(), wait, consume);

  const Executable producing(first);
  const Executable consuming(second);
  CHECK_CUDA(cudaGraphLaunch(producing.get(), producer.get()));
  CHECK_CUDA(cudaGraphLaunch(consuming.get(), consumer.get()));
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::graph_event_nodes
