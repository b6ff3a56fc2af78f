// The program that `warpsan doctor` has checked.

#ifndef WARPSAN_DEVICE_TRIAL_KERNELS_H_
#define WARPSAN_DEVICE_TRIAL_KERNELS_H_

#include <cuda_runtime_api.h>

namespace warpsan {

// Launches a kernel that lacks a barrier between two of its lines, and then the same with the
// barrier.
cudaError_t LaunchTrialKernels();

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_TRIAL_KERNELS_H_
