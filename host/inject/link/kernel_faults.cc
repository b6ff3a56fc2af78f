#include "host/inject/link/kernel_faults.h"

#include <algorithm>
#include <array>
#include <string>

namespace warpsan {

void ReportIfFault(const CudaApi& api, CollectorLink& link, CUresult result) {
  constexpr std::array kFaults = {CUDA_ERROR_ILLEGAL_ADDRESS,
                                  CUDA_ERROR_LAUNCH_TIMEOUT,
                                  CUDA_ERROR_ASSERT,
                                  CUDA_ERROR_HARDWARE_STACK_ERROR,
                                  CUDA_ERROR_ILLEGAL_INSTRUCTION,
                                  CUDA_ERROR_MISALIGNED_ADDRESS,
                                  CUDA_ERROR_INVALID_ADDRESS_SPACE,
                                  CUDA_ERROR_INVALID_PC,
                                  CUDA_ERROR_LAUNCH_FAILED,
                                  CUDA_ERROR_TENSOR_MEMORY_LEAK,
                                  CUDA_ERROR_CONTAINED};
  if (std::ranges::count(kFaults, result) == 0) return;
  const char* cause = "";
  api.cuGetErrorString(result, &cause);
  link.Tell(protocol::Failure{},
            std::string("a kernel faulted, so it did not run to its end: ") + cause);
}

}  // namespace warpsan
