// A race between two streams, cudaDeviceReset, and the same again with another consumer. The fixed
// form resets with its work still queued: the same addresses are new memory afterwards.
// expect: error unordered-streams global A B
// expect: error unordered-streams global A C

#include <cstddef>
#include <cstdio>

#include "tests/cases/harness.h"

namespace cases::device_reset {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Fill(int* data, int value) {
  data[threadIdx.x] = value;  // [A]
}

__global__ void ConsumeBefore(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

__global__ void ConsumeAfter(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [C]
}

// Passes `value` to the array that it returns. It waits for nothing, and leaves all that it makes
// for the reset to destroy.
template <bool kFixed>
const int* HandOver(void (*consume)(const int*, int*), int value) {
  int* data = nullptr;
  int* out = nullptr;
  cudaStream_t producer = nullptr;
  cudaStream_t consumer = nullptr;
  cudaEvent_t produced = nullptr;
  CHECK_CUDA(cudaMalloc(&data, kBytes));
  CHECK_CUDA(cudaMalloc(&out, kBytes));
  CHECK_CUDA(cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking));
  CHECK_CUDA(cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking));
  CHECK_CUDA(cudaEventCreate(&produced));

  Fill<<<1, kThreads, 0, producer>>>(data, value);
  CHECK_CUDA(cudaEventRecord(produced, producer));
  if (kFixed) CHECK_CUDA(cudaStreamWaitEvent(consumer, produced));
  consume<<<1, kThreads, 0, consumer>>>(data, out);
  CHECK_CUDA(cudaGetLastError());
  return out;
}

template <bool kFixed>
bool Run() {
  const int* const before = HandOver<kFixed>(ConsumeBefore, 1);
  // A reset may drop queued work, and then the race would not have run.
  if (!kFixed) Synchronize();
  CHECK_CUDA(cudaDeviceReset());

  const int* const after = HandOver<kFixed>(ConsumeAfter, 2);
  std::printf("the addresses are %s\n", before == after ? "the same" : "different");
  Synchronize();
  int host[kThreads] = {};
  CHECK_CUDA(cudaMemcpy(host, after, kBytes, cudaMemcpyDeviceToHost));
  CHECK_CUDA(cudaDeviceReset());
  bool right = true;
  for (const int value : host) right &= value == 2;
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::device_reset
