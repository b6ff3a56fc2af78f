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
  static_assert(1U << kLeafBits == kLinesPerChunk * kLineBytes);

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
      PerLane<uintptr_t> empty_slots;
      lanes = LanesWhere(lanes, [&](int lane) {
        Node* slot = &roots_.directory;
        Node chunk = Pool::Installed(slot);
        for (int level = kLevels - 1; level >= 0 && chunk != 0; --level) {
          const uint64_t index = addresses[lane] >> (kLeafBits + level * kBitsPerLevel);
          slot = pool_.At<Node>(chunk) + index % kSlotsPerChunk;
          chunk = Pool::Installed(slot);
        }
        empty_slots[lane] = reinterpret_cast<uintptr_t>(slot);
        lines[lane] = pool_.At<Line>(chunk) + addresses[lane] / kLineBytes % kLinesPerChunk;
        return chunk == 0;
      });
      if (lanes == 0) return true;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): a warp can pass round only integers.
      auto* slot = reinterpret_cast<Node*>(ValueOfLane(empty_slots, FirstLane(lanes)));
      if (pool_.Install(slot, owner_) == 0) return false;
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
  const Pool& pool_;
  Owner owner_;
  GlobalShadowRoots& roots_;
  uint32_t worker_;
  Node* cursor_ = nullptr;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_GLOBAL_SHADOW_H_
