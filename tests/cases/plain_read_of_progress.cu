// A block waits until another has begun, and much later reads its progress with a plain load.
// expect: error unsynchronized-blocks global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/linger.cuh"
#include "tests/cases/signals.cuh"

namespace cases::plain_read_of_progress {

template <bool kFixed>
__global__ void Follow(int* progress, int* out) {
  volatile int* strong = progress;
  if (blockIdx.x == 0) {
    Signal(progress);
    // A poll that saw the next store would be ordered after it. One nap may pass in a turn of
    // another context.
    for (int nap = 0; nap < 32; ++nap) __nanosleep(100'000);
    *strong = 2;  // [A]
    return;
  }
  for (Backoff backoff; *strong == 0;) backoff.Pause();
  Linger();
  if constexpr (kFixed) {
    *out = *strong != 0;
  } else {
    *out = *progress != 0;  // [B]
  }
}

template <bool kFixed>
bool Run() {
  const DeviceArray<int> progress(1);
  const DeviceArray<int> out(1);
  Follow<kFixed><<<2, 1>>>(progress.get(), out.get());
  return out.HoldsOnly(1);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::plain_read_of_progress
