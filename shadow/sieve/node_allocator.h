// Hands out the nodes that the WitnessInserter's threads need. One counter would hold them all up,
// so a launch has several, and neighbouring records share one.

#ifndef WARPSAN_SHADOW_SIEVE_NODE_ALLOCATOR_H_
#define WARPSAN_SHADOW_SIEVE_NODE_ALLOCATOR_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/chunk_tree.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/witness/witness.h"

namespace warpsan {

// Each method is run by one lane, and gives zeroed memory, or 0 if the pool is empty.
class NodeAllocator {
 public:
  // For the record at this sorted position.
  WARPSAN_HD NodeAllocator(const Pool& pool, LaunchState& launch, uint32_t position)
      : pool_(pool), launch_(launch), shard_(position / kPositionsPerShard % kShards) {}

  WARPSAN_HD Node TakeNode() const { return Take(kSingles, 1); }
  WARPSAN_HD Node TakeValueList() const { return Take(kValueLists, kNodesPerValueList); }

 private:
  enum Row : uint8_t { kSingles, kValueLists, kRows };

  // These fill the first chunk of the launch's tree, each in a cache line of its own.
  struct alignas(128) Counts {
    AtomicWord taken[kRows];
  };
  static constexpr uint32_t kShards = kChunkBytes / sizeof(Counts);
  static constexpr uint32_t kPositionsPerShard = 1024;

  WARPSAN_HD Node Take(Row row, uint32_t nodes) const {
    const Node counts = Make(0);
    if (counts == 0) return kNoNode;
    const AtomicWord index =
        AtomicAdd(&pool_.At<Counts>(counts)[shard_].taken[row], AtomicWord{nodes});
    const Node chunk = Make(1 + (index / kNodesPerChunk * kShards + shard_) * kRows + row);
    return chunk != 0 ? chunk + index % kNodesPerChunk : kNoNode;
  }

  WARPSAN_HD Node Make(uint64_t key) const {
    return ChunkTree(pool_, launch_.progress.global.inserted)
        .MakeAlone(key, Owner::Launch(launch_.tag));
  }

  const Pool& pool_;
  LaunchState& launch_;
  uint32_t shard_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_NODE_ALLOCATOR_H_
