// Sixteen bits that tell whether two stores wrote the same value.
//
// It is a weighted mean of the value's 16-bit parts, modulo the prime 65,537. So a value that
// repeats a shorter one gets that one's, and zeroing by bytes and by vectors agree; and a change
// within one part, such as a sign, changes the mean.

#ifndef WARPSAN_SHADOW_TRACE_VALUE_HASH_H_
#define WARPSAN_SHADOW_TRACE_VALUE_HASH_H_

#include <cstdint>

#include "shadow/trace/record.h"

namespace warpsan {

// `weight` is from 2 to 32,000, so nothing overflows.
WARPSAN_HD constexpr uint32_t WeightedMean(uint32_t a, uint32_t b, uint32_t weight) {
  constexpr uint32_t kPrime = 65'537;
  return (a + weight * (b + kPrime - a)) % kPrime;
}

// `value` has 1, 2, 4, 8 or 16 bytes and is aligned to its size, or to a word.
WARPSAN_HD ValueHash HashValue(const void* value, uint32_t size) {
  if (size == 1) return *static_cast<const uint8_t*>(value) * 0x0101;
  if (size == 2) return *static_cast<const uint16_t*>(value);
  const auto word = [words = static_cast<const uint32_t*>(value)](int index) {
    return WeightedMean(words[index] & 0xFFFF, words[index] >> 16, 25'033);
  };
  uint32_t mean = word(0);
  if (size > 4) mean = WeightedMean(mean, word(1), 18'107);
  if (size > 8) mean = WeightedMean(mean, WeightedMean(word(2), word(3), 18'107), 27'146);
  return mean;
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_VALUE_HASH_H_
