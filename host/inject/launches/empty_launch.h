// The first launch of patched code in a context starts only after all work that was issued before
// it, in any stream. That work may be waiting for this very launch. So an empty kernel goes first.

#ifndef WARPSAN_HOST_INJECT_LAUNCHES_EMPTY_LAUNCH_H_
#define WARPSAN_HOST_INJECT_LAUNCHES_EMPTY_LAUNCH_H_

#include "host/inject/driver/cuda_api.h"

namespace warpsan {

// Returns when the kernel has ended. Throws CheckError.
void MakeEmptyLaunch(const CudaApi& api, CUcontext context);

// Whether the module that this thread is loading is that of the empty kernel.
bool IsLoadingEmptyKernel();

}  // namespace warpsan

#endif  // WARPSAN_HOST_INJECT_LAUNCHES_EMPTY_LAUNCH_H_
