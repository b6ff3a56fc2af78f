// The trial of `warpsan doctor`: two tiny kernels, one of them racy, checked as any program is.

#ifndef WARPSAN_HOST_CLI_TRIAL_H_
#define WARPSAN_HOST_CLI_TRIAL_H_

#include "host/base/status.h"

namespace warpsan {

// Runs the kernels on that GPU, in this process. Returns its exit status.
absl::StatusOr<int> RunTrialKernels(int ordinal);

// Has another warpsan check a process that does so. Fails unless it finds that one race.
absl::Status CheckTrialKernels(int ordinal);

}  // namespace warpsan

#endif  // WARPSAN_HOST_CLI_TRIAL_H_
