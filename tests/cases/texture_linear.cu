// A kernel on another stream overwrites what a texture fetches. The fix writes the other half.
// expect: error unordered-streams global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"
#include "tests/cases/textures.h"

namespace cases::texture_linear {

constexpr int kThreads = 32;

__global__ void Fetch(cudaTextureObject_t texture, int* out) {
  out[threadIdx.x] = tex1Dfetch<int>(texture, threadIdx.x);  // [A]
}

__global__ void Clear(int* data) {
  data[threadIdx.x] = 0;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> data = Iota(2 * kThreads);
  const DeviceArray<int> out(kThreads);
  const Texture texture(LinearResource(data.get(), 2 * kThreads));
  const Stream reader;
  const Stream writer;
  Synchronize();

  Fetch<<<1, kThreads, 0, reader.get()>>>(texture.get(), out.get());
  Clear<<<1, kThreads, 0, writer.get()>>>(data.get() + (kFixed ? kThreads : kThreads - 1));
  return out.Holds([](int i) { return i; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::texture_linear
