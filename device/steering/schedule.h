// A seeded perturbation: which blocks, warps and streams give way to which.

#ifndef WARPSAN_DEVICE_STEERING_SCHEDULE_H_
#define WARPSAN_DEVICE_STEERING_SCHEDULE_H_

#include <cstdint>

#include "shadow/simt/hash.h"

namespace warpsan {

// Seeds come in pairs, from 1 and 2 on. The two of a pair give opposite orders.
struct Schedule {
  static constexpr uint32_t kLastRank = 7;

  WARPSAN_HD bool exists() const { return seed != 0; }

  // A higher rank gives way to a lower one. One member of the `count` is first and one is last, and
  // each has its turn at both within 2 * `count` seeds. `group` varies the order of the rest.
  WARPSAN_HD uint32_t RankOf(uint32_t member, uint32_t count, uint32_t group = 0) const {
    if (count < 2) return 0;
    const uint32_t first = pair() % count;
    uint32_t rank =
        1 + static_cast<uint32_t>(HashBits(HashBits(uint64_t{pair()} << 32 | group) + member)) %
                (kLastRank - 1);
    if (member == first) rank = 0;
    if (member == (first != 0 ? first : count) - 1) rank = kLastRank;
    return seed % 2 != 0 ? kLastRank - rank : rank;
  }

  // Every other pair has longer delays.
  WARPSAN_HD uint32_t scale() const { return pair() % 2 != 0 ? 4 : 1; }

  // Whether to delay the operation that so many of its like have come before. The first few all
  // are, and then ever fewer, so that a long program is not much slower.
  bool Picks(uint64_t earlier) const {
    constexpr uint64_t kAlways = 4;
    return exists() && HashBits(HashBits(pair()) + earlier) % (earlier + 1) < kAlways;
  }

  WARPSAN_HD uint32_t pair() const { return (seed - 1) / 2; }

  uint32_t seed = 0;
};

}  // namespace warpsan

#endif  // WARPSAN_DEVICE_STEERING_SCHEDULE_H_
