// A write and a read fall between the same two barriers, after more than 65,536 others. In the fix
// they are exactly 65,536 barriers apart, which a 16-bit count would take for none.
// expect: error missing-barrier shared A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::many_barriers {

constexpr int kDistance = 65'536;
constexpr int kReadRound = kDistance + 10;
constexpr int kRounds = kReadRound + 2;

__global__ void PassMessage(int write_round, int* out) {
  __shared__ int message;
#pragma unroll 1
  for (int round = 0; round < kRounds; ++round) {
    if (round == write_round && threadIdx.x == 0) {
      message = round;  // [A]
    }
    if (round == kReadRound && threadIdx.x == 32) {
      *out = message;  // [B]
    }
    __syncthreads();
  }
}

template <bool kFixed>
bool Run() {
  constexpr int kWriteRound = kFixed ? kReadRound - kDistance : kReadRound;
  const DeviceArray<int> out(1);
  PassMessage<<<1, 64>>>(kWriteRound, out.get());
  return out.HoldsOnly(kWriteRound);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::many_barriers
