// What orders the work of contexts. Synchronizing a green context does not wait for its primary
// one, and a peer copy waits only for the contexts that it names and the current one. The last
// kernel is a CUkernel, which runs in its stream's context, whichever is current.
// expect: error unordered-streams global A B
// expect: error unordered-streams global A C

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::context_orders {

__global__ void Produce(int* data) {
  *data = -1;  // [A]
}

__global__ void ConsumeInGreen(const int* data, int* out) {
  *out = *data;  // [B]
}

__global__ void ConsumeInSecond(const int* data, int* out) {
  *out = *data;  // [C]
}

template <bool kFixed>
bool SynchronizeGreen() {
  const PinnedArray words(2);
  const Stream producer;
  CUdevResource all;
  CUdevResource part;
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  CUstream consumer = nullptr;
  CHECK_DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  CHECK_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, nullptr, 0, 8);
  CHECK_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
  CHECK_DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  CHECK_DRIVER(cuGreenCtxStreamCreate, &consumer, green, CU_STREAM_NON_BLOCKING, 0);
  CHECK_DRIVER(cuCtxFromGreenCtx, &context, green);
  if (kFixed) CHECK_DRIVER(cuCtxGetCurrent, &context);

  Produce<<<1, 1, 0, producer.get()>>>(words.get());
  CHECK_CUDA(static_cast<cudaError_t>(
      FindInDriver<decltype(cuCtxSynchronize_v2)>("cuCtxSynchronize")(context)));
  ConsumeInGreen<<<1, 1, 0, consumer>>>(words.get(), words.get() + 1);
  Synchronize();
  CHECK_DRIVER(cuStreamDestroy, consumer);
  CHECK_DRIVER(cuGreenCtxDestroy, green);
  return words.get()[1] == -1;
}

template <bool kFixed>
bool CopyToPeer() {
  const PinnedArray words(2);
  const DeviceArray<int> copied(2);
  const Stream producer;
  CUcontext primary = nullptr;
  CUcontext second = nullptr;
  CUstream consumer = nullptr;
  CUdeviceptr of_second = 0;
  CHECK_DRIVER(cuCtxGetCurrent, &primary);
  CHECK_DRIVER(cuCtxCreate, &second, nullptr, 0, 0);
  CHECK_DRIVER(cuStreamCreate, &consumer, CU_STREAM_NON_BLOCKING);
  CHECK_DRIVER(cuMemAlloc, &of_second, sizeof(int));
  CHECK_DRIVER(cuCtxPopCurrent, &second);
  cudaKernel_t consume = nullptr;
  CHECK_CUDA(cudaGetKernel(&consume, ConsumeInSecond));

  Produce<<<1, 1, 0, producer.get()>>>(words.get());
  const auto source = reinterpret_cast<CUdeviceptr>(copied.get());
  CHECK_DRIVER(cuMemcpyPeer, kFixed ? of_second : source + sizeof(int), kFixed ? second : primary,
               source, primary, sizeof(int));
  const int* data = words.get();
  int* out = words.get() + 1;
  void* arguments[] = {static_cast<void*>(&data), static_cast<void*>(&out)};
  CHECK_DRIVER(cuLaunchKernel, reinterpret_cast<CUfunction>(consume), 1, 1, 1, 1, 1, 1, 0, consumer,
               arguments, nullptr);
  CHECK_DRIVER(cuStreamSynchronize, consumer);
  Synchronize();
  CHECK_DRIVER(cuCtxDestroy, second);
  return *out == -1;
}

template <bool kFixed>
bool Run() {
  const bool right = SynchronizeGreen<kFixed>();
  return CopyToPeer<kFixed>() && right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::context_orders
