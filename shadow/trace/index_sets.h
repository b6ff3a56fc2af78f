// The threads and blocks that a condition in the machine code lets through.

#ifndef WARPSAN_SHADOW_TRACE_INDEX_SETS_H_
#define WARPSAN_SHADOW_TRACE_INDEX_SETS_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

// A set of values of threadIdx.x. By default, all. host/cubin/flow/thread_sets.h builds them.
struct ThreadSet {
  static constexpr uint32_t kIndices = 1024;

  WARPSAN_HD bool Contains(uint32_t x) const { return (absent[x / 32] >> x % 32 & 1) == 0; }

  friend bool operator==(const ThreadSet&, const ThreadSet&) = default;

  uint32_t absent[kIndices / 32] = {};
};

// For each 4-byte word of an access: the threads that make it in the source, and not just the code.
struct Users {
  friend bool operator==(const Users&, const Users&) = default;

  ThreadSet of_word[4];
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
