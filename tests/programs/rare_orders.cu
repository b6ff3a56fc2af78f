// Seven uncommon ways to order a consumer after a producer. The racy form leaves each out.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/graphs.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::rare_orders {

constexpr int kThreads = 32;

__managed__ int managed_word;

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

struct Handover {
  explicit Handover(unsigned producer_flags, unsigned consumer_flags = cudaStreamNonBlocking)
      : producer(producer_flags), consumer(consumer_flags) {
    Synchronize();
  }

  void LaunchProducer() const { Produce<<<1, kThreads, 0, producer.get()>>>(data.get()); }
  void LaunchConsumer() const {
    Consume<<<1, kThreads, 0, consumer.get()>>>(data.get(), out.get());
  }
  CUdeviceptr flag() const { return reinterpret_cast<CUdeviceptr>(words.get()); }

  template <typename Function>
  void Run(bool fixed, Function order) const {
    LaunchProducer();
    if (fixed) order(*this);
    LaunchConsumer();
    Synchronize();
  }

  DeviceArray<int> data{kThreads};
  DeviceArray<int> out{kThreads};
  DeviceArray<int> words{2};
  Stream producer;
  Stream consumer;
};

void PrefetchInLegacyStream(const Handover& /*handover*/) {
  CHECK_CUDA(cudaMemPrefetchAsync(&managed_word, sizeof(int), {cudaMemLocationTypeDevice, 0}, 0));
}

void SetManagedVariable(const Handover& /*handover*/) {
  CHECK_CUDA(cudaMemset(&managed_word, 0, sizeof(int)));
}

void CopyToPeer(const Handover& handover) {
  CHECK_CUDA(cudaMemcpyPeer(handover.words.get(), 0, handover.words.get() + 1, 0, sizeof(int)));
}

void BatchValues(const Handover& handover) {
  CUstreamBatchMemOpParams write = {
      .writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, handover.flag(), {1}, 0, 0}};
  CUstreamBatchMemOpParams wait = {
      .waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, handover.flag(), {1}, 0, 0}};
  CHECK_DRIVER(cuStreamBatchMemOp, handover.producer.get(), 1, &write, 0);
  CHECK_DRIVER(cuStreamBatchMemOp, handover.consumer.get(), 1, &wait, 0);
}

// The graph is launched before the write-value that it waits for.
void WaitInGraph(bool fixed) {
  const Handover handover(cudaStreamNonBlocking);
  const Graph graph(handover.consumer, [&] {
    CHECK_DRIVER(cuStreamWaitValue32, handover.consumer.get(), handover.flag(), 1, 0);
    handover.LaunchConsumer();
  });
  const Executable executable(graph);
  CHECK_CUDA(cudaGraphLaunch(executable.get(), handover.consumer.get()));
  if (fixed) handover.LaunchProducer();
  CHECK_DRIVER(cuStreamWriteValue32, handover.producer.get(), handover.flag(), 1, 0);
  if (!fixed) handover.LaunchProducer();
  Synchronize();
}

template <bool kFixed>
bool Run() {
  Handover(cudaStreamDefault, cudaStreamDefault).Run(kFixed, PrefetchInLegacyStream);
  Handover(cudaStreamDefault).Run(kFixed, SetManagedVariable);
  Handover(cudaStreamNonBlocking).Run(kFixed, CopyToPeer);
  Handover(cudaStreamNonBlocking).Run(kFixed, BatchValues);
  WaitInGraph(kFixed);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaArray_t array = nullptr;
  CHECK_CUDA(cudaMallocArray(&array, &format, 1));
  auto* const handle = reinterpret_cast<CUarray>(array);
  int word = 0;
  Handover(cudaStreamDefault).Run(kFixed, [&](const Handover& /*handover*/) {
    CHECK_DRIVER(cuMemcpyAtoH, &word, handle, 0, sizeof(word));
  });
  Handover(cudaStreamDefault, cudaStreamDefault).Run(kFixed, [&](const Handover& handover) {
    CHECK_DRIVER(cuMemcpyDtoA, handle, 0, handover.flag(), sizeof(word));
  });
  CHECK_CUDA(cudaFreeArray(array));
  return true;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::rare_orders
