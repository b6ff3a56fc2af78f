// What is kept for a block between its first record and the exit of its last thread.

#ifndef WARPSAN_SHADOW_ORDER_BLOCK_STATE_H_
#define WARPSAN_SHADOW_ORDER_BLOCK_STATE_H_

#include <cstddef>
#include <cstdint>

#include "shadow/order/block_clock.h"
#include "shadow/order/signal_state.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/hash.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/record.h"
#include "shadow/trace/sites.h"
#include "shadow/witness/shared_shadow.h"

namespace warpsan {

// Fills a chunk that starts zeroed, and owns the chunks that it names. When its block is done, the
// worker uses it and them for the next block. In a cluster, the state of rank 0 is the root: it
// owns the others and all their chunks, and is open until the last block is done.
struct BlockState {
  static constexpr uint32_t kStacksPerChunk = kChunkBytes / sizeof(CallStack);

  SharedShadowRoots shared;

  bool open;
  uint32_t launch;
  uint32_t block;    // As ClusterShape numbers it.
  uint32_t block_x;  // blockIdx.x
  uint32_t running_threads;
  BlockClock clock;
  uint32_t barrier_pc;  // Of the first record of its latest barrier.

  LaneMask lanes_in_calls[kMaxWarps];
  Node call_stacks[kMaxWarps * kLanes / kStacksPerChunk];

  BlockSignals signals;  // Valid only if its launch tracks signals.

  // The rest is valid only if its launch is pipelined.
  bool has_written_shared;  // In a way that the sieve left to the workers.
  Node pipeline;            // Its BlockPipeline. The root's is 0 until the cluster is set up.
  uint32_t running_blocks;  // Of a root.
};
static_assert(sizeof(BlockState) <= kChunkBytes && offsetof(BlockState, shared) == 0);

// Finds the blocks that an earlier pass left open. The sweep fills it anew before each pass.
struct OpenBlocks {
  static constexpr uint32_t kMaxProbes = 128;

  WARPSAN_HD bool Add(const Pool& pool, Node state) const {
    const BlockState& block = *pool.At<BlockState>(state);
    for (uint32_t probe = 0; probe < kMaxProbes; ++probe) {
      Slot& slot = SlotAt(block.launch, block.block, probe);
      if (AtomicCompareAndSwap(&slot.state, kNoNode, state) != 0) continue;
      slot.launch = block.launch;
      slot.block = block.block;
      return true;
    }
    return false;
  }

  WARPSAN_HD Node Find(uint32_t launch, uint32_t block) const {
    for (uint32_t probe = 0; probe < kMaxProbes; ++probe) {
      const Slot& slot = SlotAt(launch, block, probe);
      if (slot.state == 0 || (slot.launch == launch && slot.block == block)) return slot.state;
    }
    return kNoNode;
  }

  struct Slot {
    Node state;
    uint32_t launch;
    uint32_t block;
  };

  WARPSAN_HD Slot& SlotAt(uint32_t launch, uint32_t block, uint32_t probe) const {
    return slots[(HashBits(uint64_t{launch} << 32 | block) + probe) & (capacity - 1)];
  }

  Slot* slots;
  uint32_t capacity;  // A power of two.
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_BLOCK_STATE_H_
