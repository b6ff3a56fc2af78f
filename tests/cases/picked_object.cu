// Each of two warps keeps a running sum in its own shared object, through a pointer that is picked
// at run time. The optimizer loads both objects, and drops one. In the racy form the second warp
// also clears the first one's sum.
// expect: error missing-barrier shared A B
// expect: error missing-barrier shared C B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::picked_object {

constexpr int kRounds = 4;

struct Cursor {
  int position;
  int sum;
};

template <bool kFixed>
__global__ void Accumulate(const int* in, int* out, int rounds) {
  __shared__ Cursor first;
  __shared__ Cursor second;
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  Cursor* mine = warp == 0 ? &first : &second;
  if (lane == 0) *mine = {warp * rounds * 32, 0};
  __syncthreads();
  for (int round = 0; round < rounds; ++round) {
    const int position = mine->position, sum = mine->sum + in[position + lane] + 1;  // [A]
    out[position + lane] = sum;
    __syncwarp();
    if (lane == 0) *mine = {position + 32, sum};  // [C]
    __syncwarp();
  }
  if (!kFixed && threadIdx.x == 32) first.sum = -1;  // [B]
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> in(2 * kRounds * 32);
  const DeviceArray<int> out(2 * kRounds * 32);
  Accumulate<kFixed><<<1, 64>>>(in.get(), out.get(), kRounds);
  return out.Holds([](int i) { return i / 32 % kRounds + 1; });
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::picked_object
