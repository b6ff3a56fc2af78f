// A dependent launch reads the earlier kernel's result after its wait, but through a const
// __restrict__ pointer. So the optimizer moves the load in front of the wait.
// expect: error missing-dependency-wait global A B
// needs: sm_90
// build: optimized

#include "tests/cases/device_array.h"
#include "tests/cases/harness.h"
#include "tests/cases/streams.h"

namespace cases::dependent_restricted_load {

constexpr int kThreads = 128;

__global__ void CountRows(int* rows) {
  cudaTriggerProgrammaticLaunchCompletion();
  *rows = 100;  // [A]
}

__device__ __forceinline__ void Fill(const int* rows, int* out) {
  __shared__ int offsets[kThreads];
  offsets[kThreads - 1 - threadIdx.x] = threadIdx.x / blockDim.x;
  __syncthreads();
  cudaGridDependencySynchronize();
  out[threadIdx.x] = *rows + offsets[threadIdx.x];  // [B]
}

__global__ void FillRestricted(const int* __restrict__ rows, int* __restrict__ out) {
  Fill(rows, out);
}

__global__ void FillPlain(const int* rows, int* out) { Fill(rows, out); }

template <bool kFixed>
bool Run() {
  const DeviceArray<int> rows(1);
  const DeviceArray<int> out(kThreads);
  const Stream stream;
  Synchronize();

  CountRows<<<1, 1, 0, stream.get()>>>(rows.get());
  LaunchDependent(kFixed ? FillPlain : FillRestricted, kThreads, stream, rows.get(), out.get());
  return out.HoldsOnly(100);
}

const Case kCase(__FILE__, Run<false>, Run<true>);

}  // namespace cases::dependent_restricted_load
