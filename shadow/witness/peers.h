// Witnesses of one site and one address are *peers*. These count them, to tell when one more would
// add nothing. check/coverage.h has the reasons.

#ifndef WARPSAN_SHADOW_WITNESS_PEERS_H_
#define WARPSAN_SHADOW_WITNESS_PEERS_H_

#include <cstdint>

#include "shadow/simt/lanes.h"

namespace warpsan {

// Two peers from different blocks catch every later conflict, as that access is in another block
// than one of them. This holds only where nothing can order blocks.
class TwoBlocks {
 public:
  WARPSAN_HD void Add(uint32_t block) {
    if (count_ == 0 || block != first_) count_ = count_ == 0 ? 1 : 2;
    if (count_ == 1) first_ = block;
  }
  WARPSAN_HD bool are_found() const { return count_ == 2; }

 private:
  uint32_t first_ = 0;
  uint8_t count_ = 0;
};

// Where signals can order blocks, the peers of so many are kept. It may count too few.
class Crowd {
 public:
  static constexpr int kWarpsPerBlock = 4;

  // Steps of the golden ratio give neighbouring blocks, and those of any stride, different bits.
  WARPSAN_HD void Add(uint32_t block) { bits_ |= 1U << (block * 0x9E3779B9U >> 27); }

  WARPSAN_HD bool is_full() const { return CountLanes(bits_) >= kBlocks; }

 private:
  static constexpr int kBlocks = 8;

  uint32_t bits_ = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_PEERS_H_
