// The lines of the global memory that one launch has touched.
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
#include "shadow/chunk_tree.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/packed_witnesses.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/scattered_loads.h"
#include "shadow/witness.h"

namespace warpsan {

class GlobalShadow {
 public:
  static constexpr bool kShared = false;

  WARPSAN_HD GlobalShadow(const Pool& pool, const CodeMap& code, LaunchState& launch,
                          uint32_t worker)
      : pool_(pool), code_(code), launch_(launch), worker_(worker) {}

  WARPSAN_HD static bool Holds(uint64_t address) {
    return address / kShadowPageBytes >> ChunkTree::kKeyBits == 0;
  }

  // The chunk of a page's lines. That is 0, whose lines are empty, if it has none yet.
  WARPSAN_HD static Node FindPage(const Pool& pool, LaunchState& launch, uint64_t page) {
    return ChunkTree(pool, launch.global.lines).Find(page);
  }

  WARPSAN_HD static Line* FindLine(const Pool& pool, LaunchState& launch, uint64_t line) {
    return pool.At<Line>(FindPage(pool, launch, line / kLinesPerChunk)) + line % kLinesPerChunk;
  }

  // Not while any are added.
  WARPSAN_HD static Line PeekLine(const Pool& pool, LaunchState& launch, uint64_t line) {
    const Node page = ChunkTree(pool, launch.global.lines).Peek(line / kLinesPerChunk);
    return page != 0 ? pool.At<Line>(page)[line % kLinesPerChunk] : Line{};
  }

  // Whether the line has had a witness that is no load. It may miss those that this step has added.
  WARPSAN_HD static bool IsWritten(const Pool& pool, const CodeMap& code, LaunchState& launch,
                                   uint64_t line) {
    return PeekLine(pool, launch, line).written ||
           PackedWitnesses(pool, code, launch).HasStore(line);
  }

  // Null if the pool is empty. Run by one thread.
  WARPSAN_HD static Line* MakeLineAlone(const Pool& pool, LaunchState& launch, uint64_t line) {
    const uint64_t page = line / kLinesPerChunk;
    const Node chunk =
        ChunkTree(pool, launch.global.lines).MakeAlone(page, Owner::Launch(launch.tag));
    if (chunk == 0) return nullptr;
    uint64_t& shadowed = pool.pages[chunk / kNodesPerChunk];
    if (shadowed == 0) shadowed = page + 1;
    return pool.At<Line>(chunk) + line % kLinesPerChunk;
  }

  WARPSAN_HD bool Locate(LaneMask lanes, const PerLane<uint64_t>& addresses,
                         PerLane<Line*>& lines) {
    if (cursor_ == nullptr) {
      const Node cursors =
          pool_.Install(&launch_.global.arena_cursors[worker_ / kSlotsPerChunk], owner());
      if (cursors == 0) return false;
      cursor_ = pool_.At<Node>(cursors) + worker_ % kSlotsPerChunk;
    }
    for (;;) {
      lanes = LanesWhere(lanes, [&](int lane) {
        lines[lane] = FindLine(pool_, launch_, addresses[lane] / kLineBytes);
        return lines[lane] < pool_.At<Line>(kNodesPerChunk);
      });
      if (lanes == 0) return true;
      if (!MakePage(ValueOfLane(addresses, FirstLane(lanes)) / kShadowPageBytes)) return false;
    }
  }

  WARPSAN_HD PackedWitnesses packed() const { return {pool_, code_, launch_}; }
  WARPSAN_HD ScatteredLoads scattered() const { return {pool_, code_, launch_}; }

  // A write has met that witness in its line.
  WARPSAN_HD void NoteOverwrite(const Witness& witness) const {
    if (witness.type.is_load()) launch_.in_place_loads.Add(witness.site);
  }

  WARPSAN_HD Arena arena() const { return {pool_, owner(), cursor_}; }

  template <typename T>
  WARPSAN_HD static T Load(const T* source) {
    return LoadFresh(source);
  }
  WARPSAN_HD Node Checked(Node link, uint32_t nodes = 1) const { return pool_.Clamp(link, nodes); }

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
  WARPSAN_HD Owner owner() const { return Owner::Launch(launch_.tag); }

  // False if the pool is empty.
  WARPSAN_HD bool MakePage(uint64_t page) {
    const Node chunk = ChunkTree(pool_, launch_.global.lines).Descend(page, [&](Node* slot) {
      const Node found = OnceForAll([&] { return Pool::Installed(slot); });
      return found != 0 ? found : pool_.Install(slot, owner());
    });
    if (chunk != 0) Once([&] { pool_.pages[chunk / kNodesPerChunk] = page + 1; });
    return chunk != 0;
  }

  const Pool& pool_;
  const CodeMap& code_;
  LaunchState& launch_;
  uint32_t worker_;
  Node* cursor_ = nullptr;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_GLOBAL_SHADOW_H_
