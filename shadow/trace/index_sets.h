// The threads and blocks that a condition in the machine code lets through.

#ifndef WARPSAN_SHADOW_TRACE_INDEX_SETS_H_
#define WARPSAN_SHADOW_TRACE_INDEX_SETS_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

// The threads whose threadIdx.x, modulo 2^index_bits, is below `limit`. By default, all.
struct ThreadSet {
  WARPSAN_HD bool is_all() const { return limit >> index_bits != 0; }
  WARPSAN_HD bool Contains(uint32_t x) const { return x % (1U << index_bits) < limit; }

  friend bool operator==(const ThreadSet&, const ThreadSet&) = default;

  uint16_t limit : 12 = 1024;
  uint16_t index_bits : 4 = 10;
};

// The blocks whose blockIdx.x lies from `first` to `last`, counting on past 2^32. By default, all.
struct BlockSet {
  WARPSAN_HD bool is_all() const { return last + 1 == first; }
  WARPSAN_HD bool Contains(uint32_t x) const { return x - first <= last - first; }

  friend bool operator==(const BlockSet&, const BlockSet&) = default;

  uint32_t first = 0;
  uint32_t last = ~uint32_t{0};
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_INDEX_SETS_H_
