// The primary context writes a buffer, which a second context and a green one read. The fix has
// both wait on the primary context's event. The buffers are pinned, since every context can reach
// those.
// expect: error unordered-streams global A B
// expect: error unordered-streams global A C

#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::two_contexts {

constexpr int kThreads = 32;

__global__ void Produce(int* data) {
  data[threadIdx.x] = -1;  // [A]
}

__global__ void ConsumeInSecond(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

__global__ void ConsumeInGreen(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [C]
}

CUgreenCtx MakeGreenContext() {
  CUdevResource all;
  CUdevResource part;
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CHECK_DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  CHECK_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, nullptr, 0, 8);
  CHECK_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
  CHECK_DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  return green;
}

template <bool kFixed>
bool Run() {
  const PinnedArray data(kThreads);
  const PinnedArray second_out(kThreads);
  const PinnedArray green_out(kThreads);
  const Stream producer;
  const Event produced;

  CUgreenCtx green = MakeGreenContext();
  CUstream green_stream = nullptr;
  CHECK_DRIVER(cuGreenCtxStreamCreate, &green_stream, green, CU_STREAM_NON_BLOCKING, 0);

  CUcontext second = nullptr;
  CUstream second_stream = nullptr;
  CHECK_DRIVER(cuCtxCreate, &second, nullptr, 0, 0);
  CHECK_DRIVER(cuStreamCreate, &second_stream, CU_STREAM_NON_BLOCKING);
  CHECK_DRIVER(cuCtxPopCurrent, &second);

  Produce<<<1, kThreads, 0, producer.get()>>>(data.get());
  producer.Record(produced);

  if (kFixed) CHECK_CUDA(cudaStreamWaitEvent(green_stream, produced.get()));
  ConsumeInGreen<<<1, kThreads, 0, green_stream>>>(data.get(), green_out.get());

  CHECK_DRIVER(cuCtxPushCurrent, second);
  if (kFixed) CHECK_CUDA(cudaStreamWaitEvent(second_stream, produced.get()));
  ConsumeInSecond<<<1, kThreads, 0, second_stream>>>(data.get(), second_out.get());
  Synchronize();
  CHECK_DRIVER(cuStreamDestroy, second_stream);
  CHECK_DRIVER(cuCtxPopCurrent, &second);

  CHECK_CUDA(cudaStreamSynchronize(green_stream));
  Synchronize();
  CHECK_DRIVER(cuStreamDestroy, green_stream);
  CHECK_DRIVER(cuGreenCtxDestroy, green);
  CHECK_DRIVER(cuCtxDestroy, second);

  bool right = true;
  for (int i = 0; i < kThreads; ++i) right &= second_out.get()[i] == -1 && green_out.get()[i] == -1;
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::two_contexts
