// Callbacks that return at once: the least that any tool on the Sanitizer API can cost.

#include <sanitizer_patching.h>

#include <cstdint>

extern "C" __device__ __noinline__ SanitizerPatchResult
IgnoreAccess(void* /*userdata*/, uint64_t /*pc*/, void* /*address*/, uint32_t /*size*/,
             uint32_t /*flags*/, const void* /*data*/) {
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult IgnoreBarrier(void* /*userdata*/,
                                                                      uint64_t /*pc*/,
                                                                      uint32_t /*index*/,
                                                                      uint32_t /*threads*/,
                                                                      uint32_t /*flags*/) {
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult
IgnoreMatrix(void* /*userdata*/, uint64_t /*pc*/, uint32_t /*address*/, uint32_t /*size*/,
             uint32_t /*flags*/, uint32_t /*count*/, const void* /*values*/) {
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult IgnoreCopy(void* /*userdata*/,
                                                                   uint64_t /*pc*/,
                                                                   void* /*source*/,
                                                                   uint32_t /*destination*/,
                                                                   uint32_t /*size*/) {
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult IgnoreMbarrier(void* /*userdata*/,
                                                                       uint64_t /*pc*/,
                                                                       void* /*mbarrier*/,
                                                                       uint32_t /*kind*/,
                                                                       uint32_t /*count*/) {
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult
IgnoreMma(void* /*userdata*/, uint64_t /*pc*/, uint32_t /*a*/, uint32_t /*a_bytes*/, uint32_t /*b*/,
          uint32_t /*b_bytes*/, uint32_t /*flags*/, uint32_t /*mask*/) {
  return SANITIZER_PATCH_SUCCESS;
}
