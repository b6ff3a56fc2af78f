// cudaMallocAsync returns an address at once, but another stream writes there without waiting for
// the allocation.
// expect: error unordered-allocation global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::pool_use_on_other_stream {

constexpr int kThreads = 32;
constexpr size_t kBytes = kThreads * sizeof(int);

__global__ void Produce(int* data) {
  data[threadIdx.x] = threadIdx.x + 1;  // [B]
}

__global__ void Consume(const int* data, int* out) { out[threadIdx.x] = data[threadIdx.x]; }

template <bool kFixed>
bool Run() {
  const MappedPool pool;
  const DeviceArray<int> out(kThreads);
  const Stream owner;
  const Stream user;
  Synchronize();

  int* block = nullptr;
  CHECK_CUDA(cudaMallocAsync(&block, kBytes, owner.get()));  // [A]
  if (kFixed) user.Follow(owner);
  Produce<<<1, kThreads, 0, user.get()>>>(block);
  owner.Follow(user);
  Consume<<<1, kThreads, 0, owner.get()>>>(block, out.get());
  CHECK_CUDA(cudaFreeAsync(block, owner.get()));
  return out.Holds([](int i) { return i + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::pool_use_on_other_stream
