// The lines of the shared memory of one block or cluster. Only its worker touches them, so they
// need no lock. Unless the launch is pipelined, only this epoch's accesses matter, so a barrier
// drops them all.
//
// SharedShadow and GlobalShadow have one interface, which AccessCheck uses.

#ifndef WARPSAN_SHADOW_SHARED_SHADOW_H_
#define WARPSAN_SHADOW_SHARED_SHADOW_H_

#include <cstdint>

#include "shadow/block_state.h"
#include "shadow/lanes.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/witness.h"

namespace warpsan {

class SharedShadow {
 public:
  static constexpr bool kShared = true;

  // `state` is the root of a cluster of so many ranks.
  WARPSAN_HD SharedShadow(const Pool& pool, Node state, uint32_t ranks)
      : pool_(pool),
        owner_(Owner::Block(state)),
        block_(*pool.At<BlockState>(state)),
        ranks_(ranks) {}

  // Whether an access there does not fault for sure.
  WARPSAN_HD bool Holds(uint64_t address) const {
    if (ranks_ == 1) return address < kMaxSharedBytes;
    return RankOfAddress(address) < ranks_ && OffsetOfAddress(address) < kMaxSharedBytes;
  }

  // Forgets every access. Uniform.
  WARPSAN_HD void Clear() {
    if (block_.shared_epoch == ~uint32_t{0}) {
      ZeroPagesOf(block_);
      for (const Node member : block_.members) {
        if (member != 0) ZeroPagesOf(*pool_.At<BlockState>(member));
      }
    }
    Once([&] {
      ++block_.shared_epoch;
      block_.shared_cursor = block_.first_shared_chunk;
    });
  }

  // Gives each lane the line of its address. Uniform; false if the pool is empty.
  WARPSAN_HD bool Locate(LaneMask lanes, const PerLane<uint64_t>& addresses,
                         PerLane<Line*>& lines) {
    if (!StartArena()) return false;
    for (;;) {
      PerLane<uint32_t> pages;
      lanes = LanesWhere(lanes, [&](int lane) {
        const auto line = static_cast<uint32_t>(addresses[lane] / kLineBytes);
        pages[lane] = line / kLinesPerChunk;
        const Node page = Page(pages[lane]);
        lines[lane] = pool_.At<Line>(page) + line % kLinesPerChunk;
        return page == 0;
      });
      if (lanes == 0) return true;
      const uint32_t missing = ValueOfLane(pages, FirstLane(lanes));
      const Node page = pool_.Take(owner_);
      if (page == 0) return false;
      Once([&] { Page(missing) = page; });
    }
  }

  // Uniform; false if the pool is empty.
  WARPSAN_HD bool StartArena() {
    if (block_.first_shared_chunk != 0) return true;
    if (!arena().Reserve(1)) return false;
    Once([&] { block_.first_shared_chunk = block_.shared_cursor; });
    return true;
  }

  // Where new witnesses go, until Clear. Valid after Locate or StartArena.
  WARPSAN_HD Arena arena() const { return {pool_, owner_, &block_.shared_cursor}; }

  // Reads a node, or a part of one.
  template <typename T>
  WARPSAN_HD static T Load(const T* source) {
    return *source;
  }
  WARPSAN_HD static Node Checked(Node link, uint32_t /*nodes*/ = 1) { return link; }

  // Takes a snapshot of a line's heads. False if another worker is changing the line.
  WARPSAN_HD bool Open(const Line* line, Line& snapshot) const {
    snapshot = *line;
    if (snapshot.version != block_.shared_epoch) snapshot = {.version = block_.shared_epoch};
    return true;
  }

  // For one thread, outside a cluster and while no worker runs.
  WARPSAN_HD Line Peek(uint32_t number) const {
    Line line;
    Open(pool_.At<Line>(Page(number / kLinesPerChunk)) + number % kLinesPerChunk, line);
    return line;
  }

  // Whether what was read through the snapshot is consistent.
  WARPSAN_HD static bool IsUnchanged(const Line* /*line*/, const Line& /*snapshot*/) {
    return true;
  }

  // Succeeds only if the line is unchanged, and leaves it equal to the snapshot.
  WARPSAN_HD static bool TryLock(Line* line, const Line& snapshot) {
    *line = snapshot;
    return true;
  }
  WARPSAN_HD static void Unlock(Line* /*line*/, const Line& /*snapshot*/) {}

 private:
  WARPSAN_HD Node& Page(uint32_t index) const {
    if (ranks_ == 1) return block_.shared_pages[index];
    constexpr uint32_t kPagesPerRank = SharedAddress(1, 0) / kLineBytes / kLinesPerChunk;
    return pool_.At<BlockState>(block_.members[index / kPagesPerRank])
        ->shared_pages[index % kPagesPerRank];
  }

  WARPSAN_HD void ZeroPagesOf(const BlockState& block) const {
    for (const Node page : block.shared_pages) {
      if (page != 0) pool_.Zero(page);
    }
  }

  const Pool& pool_;
  Owner owner_;
  BlockState& block_;
  uint32_t ranks_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SHARED_SHADOW_H_
