// A bit for each line of global memory that has had loads with no witness. marker.h says which
// loads those are, and mark_review.h what becomes of the marks.

#ifndef WARPSAN_SHADOW_READ_MARKS_H_
#define WARPSAN_SHADOW_READ_MARKS_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/bit_set.h"
#include "shadow/chunk_tree.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/witness.h"

namespace warpsan {

// Each method is run by one thread.
class ReadMarks {
  static constexpr uint32_t kLines = kChunkBytes * 8;

 public:
  // What a chunk holds.
  using Lines = BitSet<kLines>;

  static constexpr uint32_t kPagesPerChunk = kLines / kLinesPerChunk;
  // In Pool::pages, tells such a chunk.
  static constexpr uint64_t kPageMark = uint64_t{1} << 61;

  WARPSAN_HD ReadMarks(const Pool& pool, LaunchState& launch) : pool_(pool), launch_(launch) {}

  // False if the pool is empty.
  WARPSAN_HD bool Add(uint64_t line) const {
    const Node chunk = Make(1 + line / kLines);
    if (chunk == 0) return false;
    uint64_t& page = pool_.pages[chunk / kNodesPerChunk];
    if (page == 0) page = kPageMark | (line / kLines * kPagesPerChunk + 1);
    pool_.At<Lines>(chunk)->Add(line % kLines);
    return true;
  }

  // Notes that the instruction reads at `address`. Returns in about how many megabytes it was noted
  // before, up to 31.
  WARPSAN_HD uint32_t CountRegions(CodeIndex code, uint64_t address) const {
    constexpr uint32_t kRegions = 31;  // A prime, so that rows with a round pitch get them all.
    const Node chunk = Make(0);
    if (chunk == 0) return 0;
    uint32_t& regions = pool_.At<uint32_t>(chunk)[code % kSlotsPerChunk];
    const uint32_t own = 1U << (address >> 20) % kRegions;
    const uint32_t seen = regions;
    return CountLanes((seen & own) != 0 ? seen : AtomicSetBits(&regions, own));
  }

 private:
  WARPSAN_HD Node Make(uint64_t key) const {
    return ChunkTree(pool_, launch_.global.marks).MakeAlone(key, Owner::Launch(launch_.tag));
  }

  const Pool& pool_;
  LaunchState& launch_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_READ_MARKS_H_
