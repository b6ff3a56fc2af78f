// A caching allocator takes a block back as soon as the host is done with it, and hands it to
// another stream while a kernel may still read it. The fix keeps an event with the block.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::pool_hand_made {

constexpr int kThreads = 32;

__global__ void Fill(int* data, int value) {
  data[threadIdx.x] = value;  // [A]
}

__global__ void Consume(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // [B]
}

// A pool of one block, which starts as 0, 1, 2 and so on.
template <bool kFixed>
class Pool {
 public:
  int* Take(const Stream& stream) const {
    if (kFixed) stream.Wait(returned_);
    return block_.get();
  }

  void Return(const Stream& stream) const {
    if (kFixed) stream.Record(returned_);
  }

 private:
  DeviceArray<int> block_ = Iota(kThreads);
  Event returned_;
};

template <bool kFixed>
bool Run() {
  const Pool<kFixed> pool;
  const DeviceArray<int> out(kThreads);
  const Stream first;
  const Stream second;
  Synchronize();

  int* block = pool.Take(first);
  Consume<<<1, kThreads, 0, first.get()>>>(block, out.get());
  pool.Return(first);
  block = pool.Take(second);
  Fill<<<1, kThreads, 0, second.get()>>>(block, -1);
  pool.Return(second);
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::pool_hand_made
