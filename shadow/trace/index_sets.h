// The threads and blocks that a condition in the machine code lets through.

#ifndef WARPSAN_SHADOW_TRACE_INDEX_SETS_H_
#define WARPSAN_SHADOW_TRACE_INDEX_SETS_H_

#include <cstdint>

#include "shadow/simt/portable.h"

namespace warpsan {

// A set of values of threadIdx.x. By default, all.
class ThreadSet {
 public:
  static constexpr uint32_t kIndices = 1024;

  bool is_all() const { return *this == ThreadSet(); }
  WARPSAN_HD bool Contains(uint32_t x) const { return (absent_[x / 32] >> x % 32 & 1) == 0; }
  void Remove(uint32_t x) { absent_[x / 32] |= 1U << x % 32; }

  static ThreadSet None() {
    ThreadSet none;
    for (uint32_t& word : none.absent_) word = ~0U;
    return none;
  }
  friend ThreadSet operator|(ThreadSet a, const ThreadSet& b) {
    for (uint32_t i = 0; i < kIndices / 32; ++i) a.absent_[i] &= b.absent_[i];
    return a;
  }
  friend ThreadSet operator&(ThreadSet a, const ThreadSet& b) {
    for (uint32_t i = 0; i < kIndices / 32; ++i) a.absent_[i] |= b.absent_[i];
    return a;
  }

  friend bool operator==(const ThreadSet&, const ThreadSet&) = default;

 private:
  uint32_t absent_[kIndices / 32] = {};
};

// The threads that the program has make an access, where the compiler has others make it too. They
// may differ for each of its 4-byte words.
struct Users {
  static constexpr int kWords = 4;

  // A bit for each byte.
  WARPSAN_HD uint16_t BytesOf(uint32_t x) const {
    uint16_t bytes = 0;
    for (int word = 0; word < kWords; ++word)
      bytes |= of_word[word].Contains(x) ? 15 << 4 * word : 0;
    return bytes;
  }

  friend bool operator==(const Users&, const Users&) = default;

  ThreadSet of_word[kWords];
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
