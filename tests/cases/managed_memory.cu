// Each block draws a ticket from a counter in managed memory, but reads the counter back instead of
// using the atomic's result.
// expect: warning plain-vs-atomic global A B

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"

namespace cases::managed_memory {

constexpr int kBlocks = 4;

template <bool kFixed>
__global__ void DrawTicket(int* counter, int* tickets) {
  int ticket = atomicAdd(counter, 1);  // [A]
  if (!kFixed) {
    ticket = *counter - 1;  // [B]
  }
  tickets[blockIdx.x] = ticket;
}

template <bool kFixed>
bool Run() {
  int* counter = nullptr;
  CHECK_CUDA(cudaMallocManaged(&counter, sizeof(int)));
  *counter = 0;
  const DeviceArray<int> tickets(kBlocks);
  DrawTicket<kFixed><<<kBlocks, 1>>>(counter, tickets.get());
  Synchronize();
  const bool right = *counter == kBlocks;
  CHECK_CUDA(cudaFree(counter));
  return right;
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::managed_memory
