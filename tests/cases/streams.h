// Owners of streams, events and pinned memory, for the cases whose races lie between operations.
// Nothing here launches a kernel, and nothing orders work unless its comment says so.

#ifndef WARPSAN_TESTS_CASES_STREAMS_H_
#define WARPSAN_TESTS_CASES_STREAMS_H_

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdint>

#include "tests/cases/harness.h"

// Calls a function of the driver, which the build machine need not have.
#define CHECK_DRIVER(function, ...) \
  CHECK_CUDA(                       \
      static_cast<cudaError_t>(::cases::FindInDriver<decltype(function)>(#function)(__VA_ARGS__)))

namespace cases {

// Short, because a call that bears a mark has to fit on one line.
inline constexpr cudaMemcpyKind kToDevice = cudaMemcpyHostToDevice;
inline constexpr cudaMemcpyKind kToHost = cudaMemcpyDeviceToHost;
inline constexpr cudaMemcpyKind kOnDevice = cudaMemcpyDeviceToDevice;

template <typename Function>
Function* FindInDriver(const char* name) {
  void* address = nullptr;
  CHECK_CUDA(cudaGetDriverEntryPointByVersion(name, &address, CUDA_VERSION, cudaEnableDefault));
  return reinterpret_cast<Function*>(address);
}

class Event {
 public:
  Event() { CHECK_CUDA(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { CHECK_CUDA(cudaEventDestroy(event_)); }

  cudaEvent_t get() const { return event_; }

 private:
  cudaEvent_t event_ = nullptr;
};

class Stream {
 public:
  explicit Stream(unsigned flags = cudaStreamNonBlocking) {
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream_, flags));
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { CHECK_CUDA(cudaStreamDestroy(stream_)); }

  cudaStream_t get() const { return stream_; }

  void Record(const Event& event) const { CHECK_CUDA(cudaEventRecord(event.get(), stream_)); }

  // Orders this stream's later work after the event's latest record.
  void Wait(const Event& event) const { CHECK_CUDA(cudaStreamWaitEvent(stream_, event.get())); }

  // Orders this stream's later work after the other's work so far, through an event.
  void Follow(const Stream& other) const {
    const Event event;
    other.Record(event);
    Wait(event);
  }

 private:
  cudaStream_t stream_ = nullptr;
};

// Repeats cudaEventQuery or cudaStreamQuery until it succeeds.
template <typename Handle>
void Poll(cudaError_t (*query)(Handle), Handle handle) {
  cudaError_t result = query(handle);
  while (result == cudaErrorNotReady) result = query(handle);
  CHECK_CUDA(result);
  // "Not ready" must not pass for a failed launch later.
  if (cudaPeekAtLastError() == cudaErrorNotReady) cudaGetLastError();
}

// Owns one cudaMallocHost allocation of ints, in which element i starts as `first` + i.
class PinnedArray {
 public:
  explicit PinnedArray(int size, int first = 0) {
    CHECK_CUDA(cudaMallocHost(&data_, size * sizeof(int)));
    for (int i = 0; i < size; ++i) data_[i] = first + i;
  }
  PinnedArray(const PinnedArray&) = delete;
  PinnedArray& operator=(const PinnedArray&) = delete;
  ~PinnedArray() { CHECK_CUDA(cudaFreeHost(data_)); }

  int* get() const { return data_; }

 private:
  int* data_ = nullptr;
};

// While one exists, the pool of cudaMallocAsync keeps memory mapped, so that an access before an
// allocation or after a free does not fault. Making and destroying one both synchronize the device.
class MappedPool {
 public:
  MappedPool() {
    CHECK_CUDA(cudaDeviceGetDefaultMemPool(&pool_, 0));
    SetReleaseThreshold(UINT64_MAX);
    void* block = nullptr;
    CHECK_CUDA(cudaMallocAsync(&block, 4096, nullptr));
    CHECK_CUDA(cudaFreeAsync(block, nullptr));
    Synchronize();
  }
  MappedPool(const MappedPool&) = delete;
  MappedPool& operator=(const MappedPool&) = delete;
  ~MappedPool() {
    Synchronize();
    SetReleaseThreshold(0);
    CHECK_CUDA(cudaMemPoolTrimTo(pool_, 0));
  }

 private:
  void SetReleaseThreshold(uint64_t bytes) const {
    CHECK_CUDA(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &bytes));
  }

  cudaMemPool_t pool_ = nullptr;
};

// Launches one block that may start once the stream's previous kernel has triggered.
template <typename... Parameters, typename... Arguments>
void LaunchDependent(void (*kernel)(Parameters...), int threads, const Stream& stream,
                     Arguments... arguments) {
  cudaLaunchAttribute attribute = {};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(1);
  config.blockDim = dim3(threads);
  config.stream = stream.get();
  config.attrs = &attribute;
  config.numAttrs = 1;
  CHECK_CUDA(cudaLaunchKernelEx(&config, kernel, arguments...));
}

}  // namespace cases

#endif  // WARPSAN_TESTS_CASES_STREAMS_H_
