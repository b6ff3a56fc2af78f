// A launch faults, and the program ignores the error. In the racy form the fault comes before the
// kernel's first record, and the program never waits for it.

#include <unistd.h>

#include "tests/cases/harness.h"

namespace cases::ignored_fault {

__device__ int word;

__global__ void Store(int* target) { *target = 1; }
__global__ void Mark() { word = 1; }
__global__ void Trap() { __trap(); }

bool FaultAtOnce() {
  Mark<<<1, 1>>>();
  Synchronize();
  Trap<<<1, 1>>>();
  usleep(300'000);
  return true;
}

bool FaultAtStore() {
  Store<<<1, 1>>>(nullptr);
  return cudaDeviceSynchronize() != cudaSuccess;
}

const Case kCase(__FILE__, FaultAtOnce, FaultAtStore);

}  // namespace cases::ignored_fault
