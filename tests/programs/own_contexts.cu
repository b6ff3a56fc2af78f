// One kernel in a context that the program creates, and then in a green context's stream.
// expect: error unsynchronized-blocks global A A

#include <cuda.h>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::own_contexts {

template <bool kFixed>
__global__ void Increment(int* counters) {
  ++counters[kFixed ? blockIdx.x : 0];  // [A]
}

template <bool kFixed>
bool Launch(cudaStream_t stream) {
  const DeviceArray<int> counters(2);
  Synchronize();
  Increment<kFixed><<<2, 1, 0, stream>>>(counters.get());
  CHECK_CUDA(cudaStreamSynchronize(stream));
  return counters.HoldsOnly(1);
}

template <bool kFixed>
bool Run() {
  CUcontext context = nullptr;
  CHECK_DRIVER(cuInit, 0);
  CHECK_DRIVER(cuCtxCreate, &context, nullptr, 0, 0);
  bool right = Launch<kFixed>(nullptr);
  CHECK_DRIVER(cuCtxDestroy, context);

  CHECK_CUDA(cudaSetDevice(0));
  CUdevResource all;
  CUdevResource part;
  unsigned parts = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUstream stream = nullptr;
  CHECK_DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  CHECK_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &all, nullptr, 0, 8);
  CHECK_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
  CHECK_DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  CHECK_DRIVER(cuGreenCtxStreamCreate, &stream, green, CU_STREAM_NON_BLOCKING, 0);
  right &= Launch<kFixed>(stream);

  CHECK_DRIVER(cuCtxFromGreenCtx, &context, green);
  CHECK_DRIVER(cuCtxSetCurrent, context);
  right &= Launch<kFixed>(stream);
  CHECK_CUDA(cudaStreamDestroy(stream));
  CHECK_CUDA(cudaSetDevice(0));
  CHECK_DRIVER(cuGreenCtxDestroy, green);
  return right & Launch<kFixed>(nullptr);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::own_contexts
