#include "host/gpu/cuda_calls.h"

#include "absl/strings/str_cat.h"

namespace warpsan {

absl::Status CudaStatus(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return absl::OkStatus();
  cudaGetLastError();  // Or the next kernel launch would report it again.
  return {error == cudaErrorMemoryAllocation ? absl::StatusCode::kResourceExhausted
                                             : absl::StatusCode::kInternal,
          absl::StrCat(call, ": ", cudaGetErrorString(error))};
}

}  // namespace warpsan
