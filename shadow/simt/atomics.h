// Access to memory that several analysis warps share. The CPU engine has one thread, so there these
// are ordinary accesses.
//
// The loads are relaxed and bypass the L1 cache. An acquire would empty that cache, which holds the
// shadow of shared memory. Each reader here either follows a pointer that it loaded or branches on
// the loaded value, and the GPU does not run ahead of either.

#ifndef WARPSAN_SHADOW_SIMT_ATOMICS_H_
#define WARPSAN_SHADOW_SIMT_ATOMICS_H_

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "shadow/simt/portable.h"

namespace warpsan {

// What atomicAdd and atomicCAS take in place of uint64_t.
using AtomicWord = unsigned long long;  // NOLINT(google-runtime-int)

// The integer that CUDA's atomic functions take for an id or a count of type T.
template <typename T>
using AtomicBits = std::conditional_t<sizeof(T) == sizeof(AtomicWord), AtomicWord, uint32_t>;

template <typename T>
WARPSAN_HD T AtomicAdd(T* target, T amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(target, amount);
#else
  const T old = *target;
  *target += amount;
  return old;
#endif
}

template <typename T>
WARPSAN_HD T AtomicCompareAndSwap(T* target, T expected, T desired) {
#ifdef __CUDA_ARCH__
  return static_cast<T>(atomicCAS(reinterpret_cast<AtomicBits<T>*>(target), expected, desired));
#else
  const T old = *target;
  if (old == expected) *target = desired;
  return old;
#endif
}

WARPSAN_HD void AtomicMin(uint32_t* target, uint32_t value) {
#ifdef __CUDA_ARCH__
  if (value < *target) atomicMin(target, value);
#else
  if (value < *target) *target = value;
#endif
}

template <typename T>
WARPSAN_HD void AtomicMax(T* target, T value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<AtomicBits<T>*>(target), value);
#else
  if (value > *target) *target = value;
#endif
}

// Returns the bits that were set before.
WARPSAN_HD uint32_t AtomicSetBits(uint32_t* target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(target, bits);
#else
  const uint32_t old = *target;
  *target |= bits;
  return old;
#endif
}

WARPSAN_HD void AtomicClearBits(uint32_t* target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicAnd(target, ~bits);
#else
  *target &= ~bits;
#endif
}

// Makes the warp's earlier writes visible before `value`.
template <typename T>
WARPSAN_HD void StoreRelease(T* target, T value) {
  static_assert(sizeof(T) == sizeof(uint32_t));
#ifdef __CUDA_ARCH__
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(target), "r"(uint32_t{value}) : "memory");
#else
  *target = value;
#endif
}

WARPSAN_HD void StoreRelease(uint8_t* target, uint8_t value) {
#ifdef __CUDA_ARCH__
  asm volatile("st.release.gpu.u8 [%0], %1;" ::"l"(target), "r"(uint32_t{value}) : "memory");
#else
  *target = value;
#endif
}

// A compare-and-swap that makes the thread's earlier writes visible before `desired`.
template <typename T>
WARPSAN_HD T AtomicPublish(T* target, T expected, T desired) {
  static_assert(sizeof(T) == sizeof(uint32_t));
#ifdef __CUDA_ARCH__
  uint32_t old;
  asm volatile("atom.release.gpu.cas.b32 %0, [%1], %2, %3;"
               : "=r"(old)
               : "l"(target), "r"(uint32_t{expected}), "r"(uint32_t{desired})
               : "memory");
  return T{old};
#else
  return AtomicCompareAndSwap(target, expected, desired);
#endif
}

// Writes 16 bytes that no LoadFresh sees half of.
template <typename T>
WARPSAN_HD void StoreWhole(T* target, T value) {
  static_assert(sizeof(T) == 16 && alignof(T) == 16);
#ifdef __CUDA_ARCH__
  uint4 words;
  memcpy(&words, &value, sizeof(T));
  asm volatile("st.relaxed.gpu.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(target), "r"(words.x),
               "r"(words.y), "r"(words.z), "r"(words.w)
               : "memory");
#else
  *target = value;
#endif
}

// Reads what other warps have written. A struct is read in 16-byte parts.
template <typename T>
WARPSAN_HD T LoadFresh(const T* source) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) < 16) {
    return *static_cast<const volatile T*>(source);
  } else {
    static_assert(alignof(T) % 16 == 0);
    uint4 parts[sizeof(T) / 16];
    for (unsigned i = 0; i < sizeof(T) / 16; ++i) {
      asm volatile("ld.relaxed.gpu.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(parts[i].x), "=r"(parts[i].y), "=r"(parts[i].z), "=r"(parts[i].w)
                   : "l"(reinterpret_cast<const uint4*>(source) + i)
                   : "memory");
    }
    T value;
    memcpy(&value, parts, sizeof(T));
    return value;
  }
#else
  return *source;
#endif
}

WARPSAN_HD void Prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

// Lets another warp finish what this one waits for.
WARPSAN_HD void Pause([[maybe_unused]] uint32_t nanoseconds = 100) {
#ifdef __CUDA_ARCH__
  __nanosleep(nanoseconds);
#endif
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_ATOMICS_H_
