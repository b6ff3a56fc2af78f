// The last resort of a launch whose shadow nearly fills the memory that it may have.
//
// A load then only sets a bit for its line, and leaves no witness, unless the launch has written
// that line, or the batch may. Nothing is lost if the line stays unwritten. mark_review.h finds out
// when the launch ends, and fails the run otherwise.

#ifndef WARPSAN_SHADOW_WITNESS_READ_MARKS_H_
#define WARPSAN_SHADOW_WITNESS_READ_MARKS_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/simt/bit_set.h"
#include "shadow/simt/chunk_tree.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/record.h"
#include "shadow/witness/global_shadow.h"
#include "shadow/witness/witness.h"
#include "shadow/witness/written_regions.h"

namespace warpsan {

// Each method is run by one lane.
class ReadMarks {
  static constexpr uint32_t kLines = kChunkBytes * 8;

 public:
  // What a chunk holds.
  using Lines = BitSet<kLines>;

  static constexpr uint32_t kPagesPerChunk = kLines / kLinesPerChunk;
  // In Pool::pages, tells such a chunk.
  static constexpr uint64_t kPageMark = uint64_t{1} << 63;

  WARPSAN_HD ReadMarks(const Pool& pool, const WrittenRegions& written, LaunchState& launch)
      : pool_(pool), written_(written), launch_(launch) {}

  // Whether an access of global memory should be marked now. A flag that is polled may be another
  // launch's, which only a witness can show.
  WARPSAN_HD bool AreDueFor(AccessType type) const {
    return type.is_load() && !type.traits.polled && pool_.IsNearlyFull() &&
           launch_.plan.Uses(Optimization::kReadMarks);
  }

  // False if the load needs a witness after all.
  WARPSAN_HD bool Mark(uint64_t line) const {
    if (!GlobalShadow::Holds(line * kLineBytes) || written_.Has(line)) return false;
    if (GlobalShadow::PeekLine(pool_, launch_, line).written) return false;
    const Node chunk = ChunkTree(pool_, launch_.progress.global.marks)
                           .MakeAlone(line / kLines, Owner::Launch(launch_.tag));
    if (chunk == 0) return false;
    uint64_t& page = pool_.pages[chunk / kNodesPerChunk];
    if (page == 0) page = kPageMark | (line / kLines * kPagesPerChunk + 1);
    pool_.At<Lines>(chunk)->Add(line % kLines);
    return true;
  }

 private:
  const Pool& pool_;
  const WrittenRegions& written_;
  LaunchState& launch_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_WITNESS_READ_MARKS_H_
