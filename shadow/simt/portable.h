// What lets one source compile for both the GPU and the CPU.

#ifndef WARPSAN_SHADOW_SIMT_PORTABLE_H_
#define WARPSAN_SHADOW_SIMT_PORTABLE_H_

#ifdef __CUDACC__
#define WARPSAN_HD __host__ __device__ __forceinline__
// For what is large and has several callers.
#define WARPSAN_HD_CALLED __host__ __device__ __noinline__ inline
#else
#define WARPSAN_HD inline
#define WARPSAN_HD_CALLED inline
#endif

// An invariant that the CPU engine checks in a build with WARPSAN_SANITIZE. Input never breaks one.
#if defined(WARPSAN_ASSERTIONS) && !defined(__CUDACC__)
#undef NDEBUG
#include <cassert>
#define WARPSAN_ASSERT(condition) assert(condition)
#else
#define WARPSAN_ASSERT(condition) static_cast<void>(0)
#endif

namespace warpsan {

// std::bit_cast is not available on the device.
template <typename To, typename From>
WARPSAN_HD To BitCast(const From& from) {
  return __builtin_bit_cast(To, from);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_PORTABLE_H_
