// A set of small numbers that many threads add to. It starts zeroed.

#ifndef WARPSAN_SHADOW_SIMT_BIT_SET_H_
#define WARPSAN_SHADOW_SIMT_BIT_SET_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/portable.h"

namespace warpsan {

template <uint32_t kSize>
struct BitSet {
  static constexpr uint32_t kWords = kSize / 32;

  WARPSAN_HD void Add(uint32_t number) {
    if (!Has(number)) AtomicSetBits(&words[number / 32], 1U << number % 32);
  }
  WARPSAN_HD bool Has(uint32_t number) const {
    return (words[number / 32] >> number % 32 & 1) != 0;
  }

  uint32_t words[kWords];
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIMT_BIT_SET_H_
