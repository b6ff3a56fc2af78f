// Calls that wait for the GPU though CUDA does not promise it. Each stands alone between a slow
// producer and its consumer, and the result tells whether it did wait.
// expect: info implicit-wait global A B

#include <cstdio>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/linger.cuh"
#include "tests/cases/streams.h"

namespace cases::implicit_waits {

__managed__ int managed_words[2];

__global__ void Produce(int* data) {
  Linger();
  *data = 1;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  *out = *data;  // [B]
}

// `call` gets the stream of the producer, which the legacy stream waits for.
template <typename Function>
bool Waits(const char* name, Function call) {
  const DeviceArray<int> data(1);
  const DeviceArray<int> out(1);
  const Stream producer(cudaStreamDefault);
  const Stream consumer;
  Synchronize();
  Produce<<<1, 1, 0, producer.get()>>>(data.get());
  call(producer.get());
  Consume<<<1, 1, 0, consumer.get()>>>(data.get(), out.get());
  const bool waited = out.HoldsOnly(1);
  std::printf("%s %s\n", name, waited ? "waits" : "does not wait");
  return waited;
}

bool Run() {
  static int registered[1024];
  const DeviceArray<int> word(1);
  void* device = nullptr;
  void* pinned = nullptr;
  CUmodule module = nullptr;
  CHECK_CUDA(cudaMalloc(&device, sizeof(int)));
  CHECK_CUDA(cudaMallocHost(&pinned, sizeof(int)));
  CHECK_CUDA(cudaHostRegister(registered, sizeof(registered), 0));
  CHECK_DRIVER(cuModuleLoadData, &module, ".version 7.0\n.target sm_75\n.entry k() { ret; }");
  // The first launch of each kernel loads it, which waits too.
  Produce<<<1, 1>>>(word.get());
  Consume<<<1, 1>>>(word.get(), word.get());

  int pageable = 0;
  bool all = Waits("cudaFree", [&](cudaStream_t) { CHECK_CUDA(cudaFree(device)); });
  all &= Waits("cudaFreeHost", [&](cudaStream_t) { CHECK_CUDA(cudaFreeHost(pinned)); });
  all &= Waits("cudaHostUnregister",
               [&](cudaStream_t) { CHECK_CUDA(cudaHostUnregister(registered)); });
  all &= Waits("cuModuleUnload", [&](cudaStream_t) { CHECK_DRIVER(cuModuleUnload, module); });
  all &= Waits("a copy to pageable memory", [&](cudaStream_t stream) {
    CHECK_CUDA(cudaMemcpyAsync(&pageable, word.get(), sizeof(int), kToHost, stream));
  });
  all &= Waits("a copy to managed memory", [&](cudaStream_t) {
    CHECK_CUDA(cudaMemcpy(managed_words, word.get(), sizeof(int), cudaMemcpyDefault));
  });
  all &= Waits("a copy from managed memory", [&](cudaStream_t) {
    CHECK_CUDA(cudaMemcpy(word.get(), managed_words, sizeof(int), cudaMemcpyDefault));
  });
  all &= Waits("a memset of managed memory",
               [&](cudaStream_t) { CHECK_CUDA(cudaMemset(managed_words, 0, sizeof(int))); });
  return all;
}

const Case kCase(__FILE__, Run, Run);

}  // namespace cases::implicit_waits
