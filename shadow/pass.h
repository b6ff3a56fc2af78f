// One pass of the analysis over a batch of records, as steps that a processor runs in order:
//
//   1. SweepChunk for every chunk of the pool.
//   2. For a new batch: FindHole and then SortKey for every record; a stable sort by key; and
//      FindSegment for every sorted position. Each block's records now form a segment, in time
//      order.
//   3. Any number of Workers (worker.h) at once.
//
// A pass that stalls for lack of room is followed by another over the rest of the same batch.

#ifndef WARPSAN_SHADOW_PASS_H_
#define WARPSAN_SHADOW_PASS_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/block_state.h"
#include "shadow/hazard.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/ring.h"
#include "shadow/sites.h"

namespace warpsan {

// The records from `tail` on that warps have claimed.
struct Batch {
  RingView ring;
  RingPosition tail;
  uint32_t claimed;
  // A record that is claimed but not committed normally ends the batch. Once the application is
  // gone it never will be committed, and its warp has made no later one.
  bool skip_holes;
};

// Lasts as long as its batch.
struct BatchStatus {
  uint32_t length;  // Starts as Batch::claimed.
  uint32_t segments;
  uint32_t strays;  // Records of no known launch or running block.
  RingPosition end;
};

// Starts each pass zeroed.
struct PassStatus {
  FreeChunks free_chunks;
  uint32_t next_segment;
  uint32_t hazards;
  bool progressed;  // A record was analysed.
  bool pool_empty;
  bool hazards_full;
  bool too_many_open_blocks;
};

inline constexpr uint32_t kSegmentDone = ~uint32_t{0};

struct Pass {
  Batch batch;
  BatchStatus* batch_status;
  PassStatus* status;

  uint64_t ignored_key;   // Greater than that of any block.
  const uint64_t* keys;   // Sorted.
  const uint32_t* order;  // For each key, its record's index in the batch.
  uint32_t* segments;     // For each block, the sorted position of its next record.

  Pool pool;
  LaunchTable launches;
  CodeMap code;
  SiteTable sites;
  OpenBlocks open_blocks;
  HazardTable hazards;
};

WARPSAN_HD bool IsAlive(const Pass& pass, Owner owner) {
  if (owner.is_nobody()) return false;
  if (owner.is_launch()) {
    const LaunchState* launch = pass.launches.Find(owner.id());
    return launch != nullptr && !launch->forget_global;
  }
  const BlockState& block = *pass.pool.At<BlockState>(owner.id());
  return block.open && pass.launches.Find(block.launch) != nullptr;
}

// The table of open blocks must start empty.
WARPSAN_HD void SweepChunk(const Pass& pass, uint32_t chunk) {
  if (chunk == 0) return;
  const Pool& pool = pass.pool;
  const Owner owner = pool.owners[chunk];
  if (!IsAlive(pass, owner)) {
    pool.owners[chunk] = {};
    pool.free_list[AtomicAdd(&pool.counts->listed, 1U)] = chunk;
  } else if (!owner.is_launch() && owner.id() == chunk * kNodesPerChunk) {
    if (!pass.open_blocks.Add(pool, owner.id())) pass.status->too_many_open_blocks = true;
  }
}

WARPSAN_HD void FindHole(const Pass& pass, uint32_t index) {
  const Batch& batch = pass.batch;
  if (!batch.skip_holes && !batch.ring.IsCommitted(batch.tail.record + index)) {
    AtomicMin(&pass.batch_status->length, index);
  }
}

WARPSAN_HD uint64_t SortKey(const Pass& pass, uint32_t index) {
  const Batch& batch = pass.batch;
  BatchStatus& status = *pass.batch_status;
  if (index == 0) status.end = batch.ring.Advance(batch.tail, status.length);
  const uint32_t ticket = batch.tail.record + index;
  if (index >= status.length || !batch.ring.IsCommitted(ticket)) return pass.ignored_key;
  const Record& record = *batch.ring.RecordAt(ticket);
  const LaunchState* launch = pass.launches.Find(record.launch);
  if (launch == nullptr || record.block >= launch->blocks) {
    AtomicAdd(&status.strays, 1U);
    return pass.ignored_key;
  }
  return launch->first_key + record.block;
}

WARPSAN_HD void FindSegment(const Pass& pass, uint32_t position) {
  const uint64_t key = pass.keys[position];
  if (key != pass.ignored_key && (position == 0 || pass.keys[position - 1] != key)) {
    pass.segments[AtomicAdd(&pass.batch_status->segments, 1U)] = position;
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PASS_H_
