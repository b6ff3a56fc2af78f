// The lines of the global memory that one launch has touched, under a radix tree of chunks.
//
// All the launch's workers share them. A worker reads a line without its lock, and takes the lock
// only to add a witness, so a line that every block reads is not contended. Such a read may see
// garbage, and counts only if the line's version is the same afterwards.
//
// The methods are described in shared_shadow.h.

#ifndef WARPSAN_SHADOW_GLOBAL_SHADOW_H_
#define WARPSAN_SHADOW_GLOBAL_SHADOW_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/witness.h"

namespace warpsan {

class GlobalShadow {
  static constexpr int kLevels = 4;
  static constexpr int kBitsPerLevel = 10;
  static constexpr int kLeafBits = 15;
  static_assert(1U << kBitsPerLevel == kSlotsPerChunk);
  static_assert(1U << kLeafBits == kShadowPageBytes);

 public:
  static constexpr bool kShared = false;

  WARPSAN_HD GlobalShadow(const Pool& pool, LaunchState& launch, uint32_t worker)
      : pool_(pool), owner_(Owner::Launch(launch.tag)), roots_(launch.global), worker_(worker) {}

  WARPSAN_HD static bool Holds(uint64_t address) {
    return address >> (kLeafBits + kLevels * kBitsPerLevel) == 0;
  }

  WARPSAN_HD bool Locate(LaneMask lanes, const PerLane<uint64_t>& addresses,
                         PerLane<Line*>& lines) {
    if (cursor_ == nullptr) {
      const Node cursors = pool_.Install(&roots_.arena_cursors[worker_ / kSlotsPerChunk], owner_);
      if (cursors == 0) return false;
      cursor_ = pool_.At<Node>(cursors) + worker_ % kSlotsPerChunk;
    }
    for (;;) {
      lanes = LanesWhere(lanes, [&](int lane) {
        Node chunk = Pool::Installed(&roots_.directory);
        for (int level = kLevels - 1; level >= 0 && chunk != 0; --level) {
          chunk = Pool::Installed(SlotOf(chunk, level, addresses[lane]));
        }
        lines[lane] = pool_.At<Line>(chunk) + addresses[lane] / kLineBytes % kLinesPerChunk;
        return chunk == 0;
      });
      if (lanes == 0) return true;
      if (!InstallPath(ValueOfLane(addresses, FirstLane(lanes)))) return false;
    }
  }

  WARPSAN_HD Arena arena() const { return {pool_, owner_, cursor_}; }

  template <typename T>
  WARPSAN_HD static T Load(const T* source) {
    return LoadFresh(source);
  }
  WARPSAN_HD Node Checked(Node link) const { return pool_.Clamp(link); }

  WARPSAN_HD static bool Open(const Line* line, Line& snapshot) {
    snapshot = LoadFresh(line);
    return snapshot.version % 2 == 0;
  }

  WARPSAN_HD static bool IsUnchanged(const Line* line, const Line& snapshot) {
    return LoadFresh(&line->version) == snapshot.version;
  }

  WARPSAN_HD static bool TryLock(Line* line, const Line& snapshot) {
    return AtomicCompareAndSwap(&line->version, snapshot.version, snapshot.version + 1) ==
           snapshot.version;
  }

  WARPSAN_HD static void Unlock(Line* line, const Line& snapshot) {
    StoreRelease(&line->version, snapshot.version + 2);
  }

 private:
  WARPSAN_HD Node* SlotOf(Node chunk, int level, uint64_t address) const {
    return pool_.At<Node>(chunk) +
           (address >> (kLeafBits + level * kBitsPerLevel)) % kSlotsPerChunk;
  }

  // Makes the chunks down to the lines of `address`. False if the pool is empty.
  WARPSAN_HD bool InstallPath(uint64_t address) {
    Node* slot = &roots_.directory;
    for (int level = kLevels - 1;; --level) {
      Node chunk = OnceForAll([&] { return Pool::Installed(slot); });
      if (chunk == 0) chunk = pool_.Install(slot, owner_);
      if (chunk == 0) return false;
      if (level < 0) {
        Once([&] { pool_.pages[chunk / kNodesPerChunk] = address / kShadowPageBytes + 1; });
        return true;
      }
      slot = SlotOf(chunk, level, address);
    }
  }

  const Pool& pool_;
  Owner owner_;
  GlobalShadowRoots& roots_;
  uint32_t worker_;
  Node* cursor_ = nullptr;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_GLOBAL_SHADOW_H_
