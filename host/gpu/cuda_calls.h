// Checked calls into CUDA. Driver functions are looked up at run time, so that the program starts
// on a machine with no driver.

#ifndef WARPSAN_HOST_GPU_CUDA_CALLS_H_
#define WARPSAN_HOST_GPU_CUDA_CALLS_H_

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "host/base/status.h"

// Each makes a call and gives its outcome as a Status that names the call.
#define WARPSAN_CUDA(function, ...) ::warpsan::CudaStatus(function(__VA_ARGS__), #function)
#define WARPSAN_DRIVER(function, ...) \
  ::warpsan::CallDriver<decltype(function)>(#function, __VA_ARGS__)

namespace warpsan {

absl::Status CudaStatus(cudaError_t error, const char* call);

template <typename Function, typename... Arguments>
absl::Status CallDriver(const char* name, Arguments... arguments) {
  constexpr int kVersion = 12000;
  void* function = nullptr;
  WARPSAN_RETURN_IF_ERROR(CudaStatus(
      cudaGetDriverEntryPointByVersion(name, &function, kVersion, cudaEnableDefault), name));
  if (function == nullptr) return CudaStatus(cudaErrorCallRequiresNewerDriver, name);
  // The runtime's error codes include the driver's.
  return CudaStatus(static_cast<cudaError_t>(reinterpret_cast<Function*>(function)(arguments...)),
                    name);
}

}  // namespace warpsan

#endif  // WARPSAN_HOST_GPU_CUDA_CALLS_H_
