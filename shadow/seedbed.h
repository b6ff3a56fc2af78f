// Hands out the nodes that the Planter's threads need. One count of those that are taken would hold
// them all up, so a launch has several beds, and neighbouring records share one.

#ifndef WARPSAN_SHADOW_SEEDBED_H_
#define WARPSAN_SHADOW_SEEDBED_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/chunk_tree.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/witness.h"

namespace warpsan {

// Each method is run by one thread, and gives zeroed memory, or 0 if the pool is empty.
class Seedbed {
 public:
  // For the record at this sorted position.
  WARPSAN_HD Seedbed(const Pool& pool, LaunchState& launch, uint32_t position)
      : pool_(pool), launch_(launch), bed_(position / kPositionsPerBed % kBeds) {}

  WARPSAN_HD Node TakeNode() const { return Take(kSingles, 1); }
  WARPSAN_HD Node TakeValueList() const { return Take(kValueLists, kNodesPerValueList); }

 private:
  enum Row : uint8_t { kSingles, kValueLists, kRows };

  // These fill the first chunk of the launch's tree, each in a cache line of its own.
  struct alignas(128) Counts {
    AtomicWord taken[kRows];
  };
  static constexpr uint32_t kBeds = kChunkBytes / sizeof(Counts);
  static constexpr uint32_t kPositionsPerBed = 1024;

  WARPSAN_HD Node Take(Row row, uint32_t nodes) const {
    const Node counts = Make(0);
    if (counts == 0) return 0;
    const AtomicWord index =
        AtomicAdd(&pool_.At<Counts>(counts)[bed_].taken[row], AtomicWord{nodes});
    const Node chunk = Make(1 + (index / kNodesPerChunk * kBeds + bed_) * kRows + row);
    return chunk != 0 ? chunk + index % kNodesPerChunk : 0;
  }

  WARPSAN_HD Node Make(uint64_t key) const {
    return ChunkTree(pool_, launch_.global.planted).MakeAlone(key, Owner::Launch(launch_.tag));
  }

  const Pool& pool_;
  LaunchState& launch_;
  uint32_t bed_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SEEDBED_H_
