// What is kept of the blocks of a pipelined launch, beside their BlockState. All of it lies in the
// arena of the cluster's shared shadow, and starts zeroed.

#ifndef WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_STATE_H_
#define WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_STATE_H_

#include <cstdint>

#include "shadow/order/block_clock.h"
#include "shadow/order/block_state.h"
#include "shadow/order/pipeline/mbarrier_state.h"
#include "shadow/order/pipeline/vector_clock.h"
#include "shadow/rule/hazard.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/record.h"
#include "shadow/trace/time.h"
#include "shadow/trace/unrecorded_step.h"
#include "shadow/witness/tile_table.h"

namespace warpsan {

// The latest groups that lanes of one warp have committed.
struct CommitHistory {
  static constexpr uint32_t kCapacity = 32;

  WARPSAN_HD void Add(LaneMask lanes, Time time) { commits[count++ % kCapacity] = {time, lanes}; }

  // What `lane` issued before this time is complete once only `left` groups are not.
  WARPSAN_HD Time CompleteUntil(int lane, uint32_t left) const {
    for (uint64_t age = 0; age < count; ++age) {
      const Commit& commit = commits[(count - 1 - age) % kCapacity];
      const bool is_oldest_known = age == kCapacity - 1;
      if ((HasLane(commit.lanes, lane) && left-- == 0) || is_oldest_known) return commit.time;
    }
    return kNever;
  }

  struct Commit {
    Time time;
    LaneMask lanes;
  };
  uint64_t count;
  Commit commits[kCapacity];
};

// An access to the shared memory of another block.
struct Visit {
  HazardSide side;  // Its time is 0 if there was none.
  uint32_t address;
};

struct WarpPipeline {
  // What some lanes know besides. While it has none, its clock holds only what all know.
  struct Group {
    Node clock;
    LaneMask lanes;
  };
  static constexpr int kGroups = 2;

  static_assert(2 + kGroups == VectorClocks::Set::kSize);

  // The clocks that some of its lanes know.
  WARPSAN_HD VectorClocks::Set ClocksOf(Node block_clock, LaneMask lanes) const {
    VectorClocks::Set heard = {{block_clock, common}};
    for (int i = 0; i < kGroups; ++i) {
      if ((groups[i].lanes & lanes) != 0) heard.clocks[2 + i] = groups[i].clock;
    }
    return heard;
  }

  Node common;  // The clock of what all its lanes know.
  Group groups[kGroups];
  LaneMask cluster_phases;  // Lanes with an odd number of arrivals at the cluster barrier.
  bool has_news;            // One of its clocks has changed since the last __syncthreads.
  bool has_waited_for_mma;
  uint8_t warpgroup_phase;
  // These three only pick the kind of a race.
  bool repeated_wait;  // Its latest wait was for a phase that it had waited for, and used, before.
  Time last_shared_access;
  Time last_mbarrier_use;
  uint32_t mma_groups;
  Time last_mma;
  Progress completed[kThreadRows];  // Each lane knows only its own part.
  CommitHistory copy_groups;
  CommitHistory bulk_groups;
  Visit visits[kMaxClusterSize];  // The latest to each rank.
};

// Each of its warps records every wgmma. A group counts as issued at the first of those records.
struct Warpgroup {
  static constexpr uint32_t kHistory = 16;

  // For a group that has not started, or whose start is forgotten, this is `now`.
  WARPSAN_HD Time StartOf(uint32_t group, Time now) const {
    return started - 1 - group < kHistory ? starts[group % kHistory] : now;
  }

  uint32_t started;
  Time starts[kHistory];
  Node barriers[2];  // The clocks of its own barrier, by the parity of the phase; or 0.
};

struct BlockPipeline {
  Node clock;  // What all its threads know, besides what the BlockClock says.
  Node warps[kMaxWarps];
  Warpgroup warpgroups[kMaxWarps / kWarpsPerWarpgroup];
  Node tiles;  // Its TileTable.

  // The clock of a barrier has what all who arrived there knew.
  Node named_barriers[kNamedBarriers];
  Node cluster_barriers[2];  // Of rank 0, by the parity of the phase.
  uint32_t most_mbarriers;   // Of rank 0: the highest count in the cluster.
  uint32_t mbarrier_count;
  uint32_t mbarrier_offsets[kBarrierSlots];
  Node mbarriers[kBarrierSlots];  // Their MbarrierStates.
  bool shares_mbarrier_slots;

  Node exit_clock;  // What its exited threads knew, if it has peers or bulk copies.
  HazardSide exit;  // That of its last thread. Until then its time is 0.
};
static_assert(sizeof(BlockPipeline) <= kChunkBytes - kNodeBytes);

// One warp's place in its cluster, which has been set up.
class ClusterPlace {
 public:
  WARPSAN_HD ClusterPlace(const Pool& pool, const LaunchDescription& launch, const BlockState& root,
                          uint32_t rank, int warp)
      : pool_(pool),
        root_(root),
        state_(&StateOf(rank)),
        block_(&BlockOf(rank)),
        own_(&WarpOf(rank, warp)),
        clocks_(pool, launch),
        threads_(launch.threads_per_block),
        rank_(rank),
        warp_(warp) {}

  WARPSAN_HD const Pool& pool() const { return pool_; }
  WARPSAN_HD const VectorClocks& clocks() const { return clocks_; }
  WARPSAN_HD uint32_t first_block() const { return root_.block; }
  WARPSAN_HD uint32_t rank() const { return rank_; }
  WARPSAN_HD int warp() const { return warp_; }

  WARPSAN_HD BlockState& StateOf(uint32_t rank) const {
    return *pool_.At<BlockState>(root_.shared.members[rank]);
  }
  WARPSAN_HD BlockPipeline& BlockOf(uint32_t rank) const {
    return *pool_.At<BlockPipeline>(StateOf(rank).pipeline);
  }
  WARPSAN_HD WarpPipeline& WarpOf(uint32_t rank, uint32_t warp) const {
    return *pool_.At<WarpPipeline>(BlockOf(rank).warps[warp]);
  }

  WARPSAN_HD MbarrierState& MbarrierAt(uint32_t rank, uint32_t slot) const {
    return *pool_.At<MbarrierState>(BlockOf(rank).mbarriers[slot]);
  }
  WARPSAN_HD TileTable& TilesOf(uint32_t rank) const {
    return *pool_.At<TileTable>(BlockOf(rank).tiles);
  }

  WARPSAN_HD BlockState& state() const { return *state_; }
  WARPSAN_HD BlockClock& block_clock() const { return state_->clock; }
  WARPSAN_HD BlockPipeline& block() const { return *block_; }
  WARPSAN_HD WarpPipeline& own() const { return *own_; }
  WARPSAN_HD uint32_t last_slot() const { return BlockOf(0).most_mbarriers; }

  // kAllLanes if `lanes` are all that the warp has; otherwise `lanes`.
  WARPSAN_HD LaneMask Whole(LaneMask lanes) const {
    return static_cast<uint32_t>(warp_ * kLanes + CountLanes(lanes)) == threads_ ? kAllLanes
                                                                                 : lanes;
  }

  WARPSAN_HD ClusterPlace InWarp(int warp) const {
    ClusterPlace other = *this;
    other.warp_ = warp;
    other.own_ = pool_.At<WarpPipeline>(block_->warps[warp]);
    return other;
  }

 private:
  const Pool& pool_;
  const BlockState& root_;
  BlockState* state_;
  BlockPipeline* block_;
  WarpPipeline* own_;
  VectorClocks clocks_;
  uint32_t threads_;
  uint32_t rank_;
  int warp_;
};

// Returns a BlockPipeline with all its clocks but those of mbarriers, or 0 if the pool is empty.
// Collective.
WARPSAN_HD Node MakeBlockPipeline(const Pool& pool, const LaunchDescription& launch, Arena arena,
                                  uint32_t rank) {
  const VectorClocks clocks(pool, launch);
  const Node node = arena.TakeZeroed(sizeof(BlockPipeline));
  if (node == 0) return kNoNode;
  BlockPipeline& block = *pool.At<BlockPipeline>(node);
  const auto make_clocks = [&](Node* first, int count) {
    for (int i = 0; i < count; ++i) {
      const Node clock = clocks.Make(arena);
      if (clock == 0) return false;
      Once([&] { first[i] = clock; });
    }
    return true;
  };
  for (uint32_t warp = 0; warp < clocks.warps(); ++warp) {
    const Node state = arena.TakeZeroed(sizeof(WarpPipeline));
    if (state == 0) return kNoNode;
    Once([&] { block.warps[warp] = state; });
    WarpPipeline& own = *pool.At<WarpPipeline>(state);
    if (!make_clocks(&own.common, 1)) return kNoNode;
    for (WarpPipeline::Group& group : own.groups) {
      if (!make_clocks(&group.clock, 1)) return kNoNode;
    }
  }
  const Node tiles = arena.TakeZeroed(sizeof(TileTable));
  Once([&] { block.tiles = tiles; });
  const bool checks_exit = clocks.ranks() > 1 || clocks.Has(ClockRow::kBulkReads);
  const bool made =
      tiles != 0 && make_clocks(&block.clock, 1) &&
      make_clocks(&block.exit_clock, checks_exit ? 1 : 0) &&
      make_clocks(block.cluster_barriers, rank == 0 ? 2 : 0) &&
      make_clocks(block.named_barriers, launch.protocols.named_barriers ? kNamedBarriers : 0);
  return made ? node : kNoNode;
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_ORDER_PIPELINE_PIPELINE_STATE_H_
