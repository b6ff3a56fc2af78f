// The lines of the global memory that one launch has touched.
//
// All the launch's workers share them. A worker reads a line without its lock, and takes the lock
// only to add a witness, so a line that every block reads is not contended. Such a read may see
// garbage, and counts only if the line's version is the same afterwards.
//
// The methods are described in shared_shadow.h.

#ifndef WARPSAN_SHADOW_WITNESS_GLOBAL_SHADOW_H_
#define WARPSAN_SHADOW_WITNESS_GLOBAL_SHADOW_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/chunk_tree.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/witness/witness.h"

namespace warpsan {

class GlobalShadow {
 public:
  static constexpr bool kShared = false;

  WARPSAN_HD GlobalShadow(const Pool& pool, LaunchState& launch, uint32_t worker)
      : pool_(pool), launch_(launch), worker_(worker) {}

  WARPSAN_HD static bool Holds(uint64_t address) {
    return address / kShadowPageBytes >> ChunkTree::kKeyBits == 0;
  }

  // The chunk of a page's lines. That is 0, whose lines are empty, if it has none yet.
  WARPSAN_HD static Node FindPage(const Pool& pool, LaunchState& launch, uint64_t page) {
    return ChunkTree(pool, launch.progress.global.lines).Find(page);
  }

  WARPSAN_HD static ShadowLine* FindLine(const Pool& pool, LaunchState& launch, uint64_t line) {
    return pool.At<ShadowLine>(FindPage(pool, launch, line / kLinesPerChunk)) +
           line % kLinesPerChunk;
  }

  // It may miss what the running step has added.
  WARPSAN_HD static ShadowLine PeekLine(const Pool& pool, LaunchState& launch, uint64_t line) {
    const Node page = ChunkTree(pool, launch.progress.global.lines).Peek(line / kLinesPerChunk);
    return page != 0 ? pool.At<ShadowLine>(page)[line % kLinesPerChunk] : ShadowLine{};
  }

  // Null if the pool is empty. Run by one lane.
  WARPSAN_HD static ShadowLine* MakeLineAlone(const Pool& pool, LaunchState& launch,
                                              uint64_t line) {
    const uint64_t page = line / kLinesPerChunk;
    const Node chunk =
        ChunkTree(pool, launch.progress.global.lines).MakeAlone(page, Owner::Launch(launch.tag));
    if (chunk == 0) return nullptr;
    uint64_t& shadowed = pool.pages[chunk / kNodesPerChunk];
    if (shadowed == 0) shadowed = page + 1;
    return pool.At<ShadowLine>(chunk) + line % kLinesPerChunk;
  }

  WARPSAN_HD bool Locate(LaneMask lanes, const PerLane<uint64_t>& addresses,
                         PerLane<ShadowLine*>& lines) {
    if (cursor_ == nullptr) {
      const Node cursors =
          pool_.Install(&launch_.progress.global.arena_cursors[worker_ / kSlotsPerChunk], owner());
      if (cursors == 0) return false;
      cursor_ = pool_.At<Node>(cursors) + worker_ % kSlotsPerChunk;
    }
    for (;;) {
      lanes = LanesWhere(lanes, [&](int lane) {
        lines[lane] = FindLine(pool_, launch_, addresses[lane] / kLineBytes);
        return lines[lane] < pool_.At<ShadowLine>(kNoNode) + kLinesPerChunk;
      });
      if (lanes == 0) return true;
      if (!MakePage(ValueOfLane(addresses, FirstLane(lanes)) / kShadowPageBytes)) return false;
    }
  }

  WARPSAN_HD Arena arena() const { return {pool_, owner(), cursor_}; }

  template <typename T>
  WARPSAN_HD static T Load(const T* source) {
    return LoadFresh(source);
  }
  WARPSAN_HD static Node Checked(const Pool& pool, Node link, uint32_t nodes = 1) {
    return pool.Clamp(link, nodes);
  }

  WARPSAN_HD static bool Open(const ShadowLine* line, ShadowLine& snapshot) {
    snapshot = LoadFresh(line);
    return snapshot.version % 2 == 0;
  }

  WARPSAN_HD static bool IsUnchanged(const ShadowLine* line, const ShadowLine& snapshot) {
    return LoadFresh(&line->version) == snapshot.version;
  }

  WARPSAN_HD static bool TryLock(ShadowLine* line, const ShadowLine& snapshot) {
    return AtomicCompareAndSwap(&line->version, snapshot.version, snapshot.version + 1) ==
           snapshot.version;
  }

  WARPSAN_HD static void Unlock(ShadowLine* line, const ShadowLine& snapshot) {
    StoreRelease(&line->version, snapshot.version + 2);
  }

 private:
  WARPSAN_HD Owner owner() const { return Owner::Launch(launch_.tag); }

  // False if the pool is empty.
  WARPSAN_HD bool MakePage(uint64_t page) {
    const Node chunk =
        ChunkTree(pool_, launch_.progress.global.lines).Descend(page, [&](Node* slot) {
          const Node found = OnceForAll([&] { return Pool::Installed(slot); });
          return found != 0 ? found : pool_.Install(slot, owner());
        });
    if (chunk != 0) Once([&] { pool_.pages[chunk / kNodesPerChunk] = page + 1; });
    return chunk != 0;
  }

  const Pool& pool_;
  LaunchState& launch_;
  uint32_t worker_;
  Node* cursor_ = nullptr;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_GLOBAL_SHADOW_H_
