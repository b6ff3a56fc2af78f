// What lets one source compile for both the GPU and the CPU.

#ifndef WARPSAN_SHADOW_PORTABLE_H_
#define WARPSAN_SHADOW_PORTABLE_H_

#ifdef __CUDACC__
#define WARPSAN_HD __host__ __device__ __forceinline__
// For what is large and has several callers.
#define WARPSAN_HD_CALLED __host__ __device__ __noinline__
#else
#define WARPSAN_HD inline
#define WARPSAN_HD_CALLED inline
#endif

// Before a loop over an array that has to stay in registers.
#ifdef __CUDA_ARCH__
#define WARPSAN_UNROLL _Pragma("unroll")
#else
#define WARPSAN_UNROLL
#endif

namespace warpsan {

// std::bit_cast is not available on the device.
template <typename To, typename From>
WARPSAN_HD To BitCast(const From& from) {
  return __builtin_bit_cast(To, from);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PORTABLE_H_
