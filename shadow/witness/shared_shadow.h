// The lines of the shared memory of one block or cluster. Only its worker touches them, so they
// need no lock. Unless the launch is pipelined, only this epoch's accesses matter, so a barrier
// drops them all.
//
// SharedShadow and GlobalShadow have one interface, which AccessCheck uses.

#ifndef WARPSAN_SHADOW_WITNESS_SHARED_SHADOW_H_
#define WARPSAN_SHADOW_WITNESS_SHARED_SHADOW_H_

#include <cstdint>

#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/record.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// The start of a block's state in the pool.
struct SharedShadowRoots {
  uint32_t epoch;  // Lines of any other epoch are empty.
  Node first_chunk;
  Node cursor;
  Node pages[kMaxSharedBytes / kLineBytes / kLinesPerChunk];
  Node members[kMaxClusterSize];  // In the root of a cluster: its blocks' states, by rank.
};

class SharedShadow {
 public:
  static constexpr bool kShared = true;

  // `state` is the root of a cluster of so many ranks.
  WARPSAN_HD SharedShadow(const Pool& pool, Node state, uint32_t ranks)
      : pool_(pool),
        owner_(Owner::Block(state)),
        roots_(*pool.At<SharedShadowRoots>(state)),
        ranks_(ranks) {}

  // Whether an access there does not fault for sure.
  WARPSAN_HD bool Holds(uint64_t address) const {
    if (ranks_ == 1) return address < kMaxSharedBytes;
    return RankOfAddress(address) < ranks_ && OffsetOfAddress(address) < kMaxSharedBytes;
  }

  // Forgets every access. Collective.
  WARPSAN_HD void Clear() {
    if (roots_.epoch == ~uint32_t{0}) {
      ZeroPagesOf(roots_);
      for (const Node member : roots_.members) {
        if (member != 0) ZeroPagesOf(*pool_.At<SharedShadowRoots>(member));
      }
    }
    Once([&] {
      ++roots_.epoch;
      roots_.cursor = roots_.first_chunk;
    });
  }

  // Gives each lane the line of its address. Collective; false if the pool is empty.
  WARPSAN_HD bool Locate(LaneMask lanes, const PerLane<uint64_t>& addresses,
                         PerLane<ShadowLine*>& lines) {
    if (!StartArena()) return false;
    for (;;) {
      PerLane<uint32_t> pages;
      lanes = LanesWhere(lanes, [&](int lane) {
        const auto line = static_cast<uint32_t>(addresses[lane] / kLineBytes);
        pages[lane] = line / kLinesPerChunk;
        const Node page = Page(pages[lane]);
        lines[lane] = pool_.At<ShadowLine>(page) + line % kLinesPerChunk;
        return page == 0;
      });
      if (lanes == 0) return true;
      const uint32_t missing = ValueOfLane(pages, FirstLane(lanes));
      const Node page = pool_.Take(owner_);
      if (page == 0) return false;
      Once([&] { Page(missing) = page; });
    }
  }

  // Collective; false if the pool is empty.
  WARPSAN_HD bool StartArena() {
    if (roots_.first_chunk != 0) return true;
    if (!arena().Reserve(1)) return false;
    Once([&] { roots_.first_chunk = roots_.cursor; });
    return true;
  }

  // Where new witnesses go, until Clear. Valid after Locate or StartArena.
  WARPSAN_HD Arena arena() const { return {pool_, owner_, &roots_.cursor}; }

  // Reads a node, or a part of one.
  template <typename T>
  WARPSAN_HD static T Load(const T* source) {
    return *source;
  }

  // Makes a link to so many nodes safe to follow, though it may have been read without its lock.
  WARPSAN_HD static Node Checked(const Pool& /*pool*/, Node link, uint32_t /*nodes*/ = 1) {
    return link;
  }

  // Takes a snapshot of a line's heads. False if another worker is changing the line.
  WARPSAN_HD bool Open(const ShadowLine* line, ShadowLine& snapshot) const {
    snapshot = *line;
    if (snapshot.version != roots_.epoch) snapshot = {.version = roots_.epoch};
    return true;
  }

  // The heads of the line of an address that it holds.
  WARPSAN_HD ShadowLine Peek(uint64_t address) const {
    const auto line = static_cast<uint32_t>(address / kLineBytes);
    ShadowLine heads;
    Open(pool_.At<ShadowLine>(Page(line / kLinesPerChunk)) + line % kLinesPerChunk, heads);
    return heads;
  }

  // Whether what was read through the snapshot is consistent.
  WARPSAN_HD static bool IsUnchanged(const ShadowLine* /*line*/, const ShadowLine& /*snapshot*/) {
    return true;
  }

  // Succeeds only if the line is unchanged, and leaves it equal to the snapshot.
  WARPSAN_HD static bool TryLock(ShadowLine* line, const ShadowLine& snapshot) {
    *line = snapshot;
    return true;
  }
  WARPSAN_HD static void Unlock(ShadowLine* /*line*/, const ShadowLine& /*snapshot*/) {}

 private:
  WARPSAN_HD Node& Page(uint32_t index) const {
    if (ranks_ == 1) return roots_.pages[index];
    constexpr uint32_t kPagesPerRank = SharedAddress(1, 0) / kLineBytes / kLinesPerChunk;
    return pool_.At<SharedShadowRoots>(roots_.members[index / kPagesPerRank])
        ->pages[index % kPagesPerRank];
  }

  WARPSAN_HD void ZeroPagesOf(const SharedShadowRoots& roots) const {
    for (const Node page : roots.pages) {
      if (page != 0) pool_.Zero(page);
    }
  }

  const Pool& pool_;
  Owner owner_;
  SharedShadowRoots& roots_;
  uint32_t ranks_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_SHARED_SHADOW_H_
