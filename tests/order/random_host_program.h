// Seeded random host programs.

#ifndef WARPSAN_TESTS_ORDER_RANDOM_HOST_PROGRAM_H_
#define WARPSAN_TESTS_ORDER_RANDOM_HOST_PROGRAM_H_

#include <cstdint>

#include "tests/order/host_oracle.h"
#include "tests/order/order_run.h"

namespace warpsan {

struct HostProgramShape {
  uint32_t max_steps = 60;
  uint32_t max_streams = 6;
  uint32_t kernels = 6;
  uint32_t max_bytes = 96;  // Of one access by a kernel.
  bool host_waits = true;
  bool one_allocation = false;  // Which only kernels use.
};

// Tells both of one program, and ends the `run`.
void PlayRandomProgram(uint32_t seed, const HostProgramShape& shape, OrderRun& run,
                       HostOracle& oracle);

}  // namespace warpsan

#endif  // WARPSAN_TESTS_ORDER_RANDOM_HOST_PROGRAM_H_
