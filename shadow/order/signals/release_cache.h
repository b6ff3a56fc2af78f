// What each block has lately released on each channel. It answers most questions of order in one
// step. It is a cache: what it has lost, the host finds in the SyncLog.

#ifndef WARPSAN_SHADOW_ORDER_SIGNALS_RELEASE_CACHE_H_
#define WARPSAN_SHADOW_ORDER_SIGNALS_RELEASE_CACHE_H_

#include <cstdint>

#include "shadow/order/channel.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/hash.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/record.h"
#include "shadow/trace/time.h"

namespace warpsan {

// Whose accesses a release covers.
class Releasers {
 public:
  WARPSAN_HD static Releasers Block(uint32_t block) { return {block, 2 * kMaxWarps}; }
  WARPSAN_HD static Releasers Warp(uint32_t block, int warp) { return {block, kMaxWarps + warp}; }
  WARPSAN_HD static Releasers LanesOf(uint32_t block, int warp) { return {block, warp}; }
  // Lanes that poll one word with atomics all signal on it, so each needs an entry of its own.
  WARPSAN_HD static Releasers Lane(uint32_t block, int warp, int lane) {
    return {block, (4 + warp) * kLanes + lane};
  }

  WARPSAN_HD uint64_t bits() const { return bits_; }

 private:
  WARPSAN_HD Releasers(uint32_t block, int part) : bits_(uint64_t{block} << 16 | part) {}

  uint64_t bits_;
};

struct Release {
  Time sent;
  Time until;  // It covers accesses from before this time.
  LaneMask lanes;
  bool to_other_blocks;
};

struct ReleaseCache {
  struct alignas(16) Entry {
    uint32_t check;  // Bits of the key's hash; the lowest is Release::to_other_blocks.
    Time sent;
    Time until;
    LaneMask lanes;
  };

  // A block may release again before a slow reader of its last release has been analysed.
  struct Slot {
    Entry latest;
    Entry previous;
  };

  // `launch` is a LaunchState::serial.
  WARPSAN_HD void Add(uint64_t launch, Channel channel, Releasers who, Release release) const {
    const uint64_t hash = Hash(launch, channel, who);
    Slot& slot = slots[hash & (capacity - 1)];
    const Entry entry = {CheckOf(hash) | (release.to_other_blocks ? 1 : 0), release.sent,
                         release.until, release.lanes};
    const Entry old = LoadFresh(&slot.latest);
    // The earlier of two equal releases is seen by more readers.
    if (old.check == entry.check && old.until == entry.until && old.lanes == entry.lanes) return;
    StoreWhole(&slot.previous, old);
    StoreWhole(&slot.latest, entry);
  }

  // The lanes of `who` whose access at `accessed` is sure to be released to a reader at `seen`.
  WARPSAN_HD LaneMask Covered(uint64_t launch, Channel channel, Releasers who, Time accessed,
                              Time seen, bool other_block) const {
    const uint64_t hash = Hash(launch, channel, who);
    const Slot slot = LoadFresh(&slots[hash & (capacity - 1)]);
    const auto lanes_of = [&](const Entry& entry) {
      const bool matches = (entry.check | (other_block ? 0 : 1)) == (CheckOf(hash) | 1);
      return matches && accessed < entry.until && entry.sent <= seen ? entry.lanes : 0;
    };
    return lanes_of(slot.latest) | lanes_of(slot.previous);
  }

  WARPSAN_HD static uint64_t Hash(uint64_t launch, Channel channel, Releasers who) {
    return HashBits(HashBits(channel.start() ^ HashBits(launch)) + who.bits());
  }
  WARPSAN_HD static uint32_t CheckOf(uint64_t hash) {
    return static_cast<uint32_t>(hash >> 32) & ~1U;
  }

  Slot* slots;
  uint32_t capacity;  // A power of two.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_SIGNALS_RELEASE_CACHE_H_
