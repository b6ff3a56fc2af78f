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
