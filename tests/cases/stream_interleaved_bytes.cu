// Two streams each write every second one of an array's bytes, and both take the even ones. The fix
// gives one the odd ones, and orders nothing.
// expect: error unordered-streams global A A

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::stream_interleaved_bytes {

constexpr int kThreads = 32;

__global__ void FillAlternate(unsigned char* data, int phase, unsigned char value) {
  data[2 * threadIdx.x + phase] = value;  // [A]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<unsigned char> data(2 * kThreads);
  const Stream first;
  const Stream second;
  Synchronize();

  FillAlternate<<<1, kThreads, 0, first.get()>>>(data.get(), 0, 1);
  FillAlternate<<<1, kThreads, 0, second.get()>>>(data.get(), kFixed ? 1 : 0, 2);
  return data.Holds([](int i) { return i % 2 + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::stream_interleaved_bytes
