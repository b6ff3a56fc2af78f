// The driver may give a block that one stream freed to another stream, with no order that the
// program can see. That is no race. But the second block is then freed on the first stream, too
// early.
// expect: error unordered-free global A B

#include <chrono>
#include <thread>

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::pool_reused_address {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Fill(int* data, int value) { data[threadIdx.x] = value; }

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [A]
}

template <bool kFixed>
bool Run() {
  const MappedPool pool;
  const DeviceArray<int> first_out(kThreads);
  const DeviceArray<int> second_out(kThreads);
  const Stream first;
  const Stream second;
  Synchronize();

  int* block = nullptr;
  CHECK_CUDA(cudaMallocAsync(&block, kBytes, first.get()));
  Fill<<<1, kThreads, 0, first.get()>>>(block, 1);
  Consume<<<1, kThreads, 0, first.get()>>>(block, first_out.get());
  CHECK_CUDA(cudaFreeAsync(block, first.get()));

  // The pool reuses a block if it finds that the free is done. The verdict is the same if not.
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  CHECK_CUDA(cudaMallocAsync(&block, kBytes, second.get()));
  Fill<<<1, kThreads, 0, second.get()>>>(block, 2);
  first.Follow(second);
  Consume<<<1, kThreads, 0, second.get()>>>(block, second_out.get());
  CHECK_CUDA(cudaFreeAsync(block, kFixed ? second.get() : first.get()));  // [B]
  return first_out.HoldsOnly(1) && second_out.HoldsOnly(2);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::pool_reused_address
