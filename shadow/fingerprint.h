// Sixteen bits that tell whether two stores wrote the same value.
//
// Values that differ within one 16-bit half of one word always get different fingerprints. A value
// that repeats a shorter one gets that one's, so zeroing by bytes and by vectors agree.

#ifndef WARPSAN_SHADOW_FINGERPRINT_H_
#define WARPSAN_SHADOW_FINGERPRINT_H_

#include <cstdint>

#include "shadow/portable.h"
#include "shadow/record.h"

namespace warpsan {

// Odd multipliers are one-to-one on 16 bits, and zero maps to zero.
WARPSAN_HD constexpr uint32_t FoldWord(uint32_t word) { return word + (word >> 16) * 0x9E36; }

// What word `index` (1 to 3) of a wide value adds to the fingerprint of its first word.
WARPSAN_HD constexpr uint32_t FoldLaterWord(uint32_t first, uint32_t word, uint32_t index) {
  return (FoldWord(word) - FoldWord(first)) * (0x3C6E * index * index + 0x79B9);
}

// `value` has 1, 2, 4, 8 or 16 bytes and is aligned to its size, or to a word.
WARPSAN_HD Fingerprint FingerprintOf(const void* value, uint32_t size) {
  if (size == 1) return FoldWord(*static_cast<const uint8_t*>(value) * 0x01010101U);
  if (size == 2) return FoldWord(*static_cast<const uint16_t*>(value) * 0x00010001U);
  const auto* words = static_cast<const uint32_t*>(value);
  uint32_t sum = FoldWord(words[0]);
  if (size > 4) sum += FoldLaterWord(words[0], words[1], 1);
  if (size > 8) sum += FoldLaterWord(words[0], words[2], 2) + FoldLaterWord(words[0], words[3], 3);
  return sum;
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_FINGERPRINT_H_
