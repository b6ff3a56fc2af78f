// One pass of the analysis over a batch of records, as steps that a processor runs in order:
//
//   1. SweepChunks over the whole pool.
//   2. For a new batch: FindHole, FindLastLaunch and then SortKey for every record; a stable sort
//      by key; and FindSegment for every sorted position. The records of each block, or of each
//      cluster, now form a segment, in time order. The steps of sieve.h follow.
//   3. Any number of workers at once: those of worker.h, and then, if a launch tracks signals,
//      those of signal_worker.h.
//   4. If a launch wants its footprint: ReadFootprint for every chunk.
//   5. If a launch has finished with read marks: ReviewMarks for every chunk.
//
// A pass that stalls for lack of room is followed by another over the rest of the same batch.

#ifndef WARPSAN_SHADOW_PASS_H_
#define WARPSAN_SHADOW_PASS_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/block_state.h"
#include "shadow/footprint.h"
#include "shadow/hazard.h"
#include "shadow/launch.h"
#include "shadow/pool.h"
#include "shadow/portable.h"
#include "shadow/release_cache.h"
#include "shadow/ring.h"
#include "shadow/sieve_tables.h"
#include "shadow/signal_gate.h"
#include "shadow/sites.h"
#include "shadow/sync_log.h"

namespace warpsan {

// The records from `tail` on that warps have claimed.
struct Batch {
  RingView ring;
  RingPosition tail;
  uint32_t claimed;
  // A record that is claimed but not committed normally ends the batch. Once the application is
  // gone it never will be committed, and its warp has made no later one.
  bool skip_holes;
  // More records of its last launch are likely to come. The sieve does most for a launch that lies
  // in one batch, so the batch then ends before that launch, if that still makes room.
  bool is_interrupted;
};

// Lasts as long as its batch.
struct BatchStatus {
  // How many of its records are looked at.
  WARPSAN_HD uint32_t sorted() const {
    return last_launch < length && last_launch > length / 8 ? last_launch : length;
  }
  // How many leave the ring.
  WARPSAN_HD uint32_t taken() const {
    return first_deferred < sorted() ? first_deferred : sorted();
  }

  // These start as Batch::claimed.
  uint32_t length;          // Up to its first hole.
  uint32_t last_launch;     // Of an interrupted batch: where its last launch starts.
  uint32_t first_deferred;  // See deferral.h.

  uint32_t sifted;  // Accesses that the sieve found harmless.
  uint32_t segments;
  uint32_t strays;  // Records of no known launch or running block.
  RingPosition end;
  uint32_t settled;  // See SignalGate.
};

// Starts each pass zeroed.
struct PassStatus {
  FreeChunks free_chunks;
  AtomicWord footprint_units;
  uint32_t next_segment;
  uint32_t hazards;
  uint32_t suspects;
  bool progressed;  // A record was analysed.
  bool stalled;     // A worker left records for the next pass.
  bool pool_empty;
  bool hazards_full;
  bool too_many_open_blocks;
};

inline constexpr uint32_t kSegmentDone = ~uint32_t{0};

// A segment of a launch that tracks signals.
struct SignalSegment {
  uint32_t position;
  uint32_t needs;  // How far the SignalGate has to advance before it can go on; or kSegmentDone.
  Node state;
};

// A launch keeps all its signals unless it has more of both; see ended_blocks.h.
struct ShortLaunch {
  uint32_t blocks;
  uint32_t records;  // That were made while it ran.
};

// Loads may be marked once so many chunks are in use; see marker.h.
struct ReadAllowance {
  uint32_t chunks;
  uint32_t least_regions;  // Megabytes that their instruction has read in since. Not 0.
};

struct Pass {
  WARPSAN_HD const Record& RecordAt(uint32_t sorted_position) const {
    return *batch.ring.RecordAt(batch.tail.record + order[sorted_position]);
  }

  // Null if the host has given that launch up. The position holds a record.
  WARPSAN_HD LaunchState* LaunchAt(uint32_t sorted_position) const {
    return launches.Find(RecordAt(sorted_position).launch);
  }

  // The sorted position of a segment's first record, until it is finished or a worker takes it.
  WARPSAN_HD uint32_t StartOf(uint32_t segment) const {
    const uint32_t position = segments[segment];
    return position != kSegmentDone ? position : signal_segments[segment].position;
  }

  // No worker is to take the segment.
  WARPSAN_HD void Finish(uint32_t segment) const {
    (segments[segment] != kSegmentDone ? segments[segment] : signal_segments[segment].needs) =
        kSegmentDone;
  }

  // Whether an earlier batch has dealt with the record at `index` of this one.
  WARPSAN_HD bool& WasAnalysed(uint32_t index) const {
    return analysed[(batch.tail.record + index) & (batch.ring.capacity() - 1)];
  }

  Batch batch;
  BatchStatus* batch_status;
  PassStatus* status;

  uint64_t ignored_key;   // Greater than that of any block.
  const uint64_t* keys;   // Sorted.
  const uint32_t* order;  // For each key, its record's index in the batch.
  uint32_t* segments;     // For each block, the sorted position of its next record.
  bool* analysed;         // By place in the ring. It outlasts the batch.
  SieveTables sieve;

  Pool pool;
  LaunchTable launches;
  CodeMap code;
  SiteTable sites;
  OpenBlocks open_blocks;
  HazardTable hazards;
  FootprintList footprints;
  ReadAllowance read_allowance;
  Optimizations optimizations;

  // The rest is valid only if some launch tracks signals.
  bool tracks_signals;
  uint32_t max_signal_workers;
  ShortLaunch short_launch;
  SignalSegment* signal_segments;  // In step with `segments`.
  SignalGate gate;
  SyncLog log;
  ReleaseCache releases;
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

// For 32 chunks. The table of open blocks must start empty. Uniform.
WARPSAN_HD void SweepChunks(const Pass& pass, uint32_t first) {
  const Pool& pool = pass.pool;
  LaneMask used = LanesWhere(kAllLanes, [&](int lane) {
    const uint32_t chunk = first + lane;
    if (chunk == 0 || chunk >= pool.chunks) return false;
    const Owner owner = pool.owners[chunk];
    if (!IsAlive(pass, owner)) {
      pool.owners[chunk] = {};
      pool.pages[chunk] = 0;
      pool.free_list[AtomicAdd(&pool.counts->listed, 1U)] = chunk;
      return !owner.is_nobody();
    }
    if (!owner.is_launch() && owner.id() == chunk * kNodesPerChunk &&
        !pass.open_blocks.Add(pool, owner.id())) {
      pass.status->too_many_open_blocks = true;
    }
    return false;
  });
  // Another warp may yet look at a block's state here. Zeroed, that is not open either.
  for (; used != 0; used = WithoutFirstLane(used)) {
    pool.Zero((first + FirstLane(used)) * kNodesPerChunk);
  }
}

WARPSAN_HD void FindHole(const Pass& pass, uint32_t index) {
  const Batch& batch = pass.batch;
  if (!batch.skip_holes && !batch.ring.IsCommitted(batch.tail.record + index)) {
    AtomicMin(&pass.batch_status->length, index);
  }
}

WARPSAN_HD void FindLastLaunch(const Pass& pass, uint32_t index) {
  const Batch& batch = pass.batch;
  const uint32_t length = pass.batch_status->length;
  if (!batch.is_interrupted || index >= length || !pass.optimizations.Has(Optimization::kHoldBack))
    return;
  const auto launch_at = [&](uint32_t i) {
    return batch.ring.RecordAt(batch.tail.record + i)->launch;
  };
  if (launch_at(index) == launch_at(length - 1)) AtomicMin(&pass.batch_status->last_launch, index);
}

WARPSAN_HD uint64_t SortKey(const Pass& pass, uint32_t index) {
  const Batch& batch = pass.batch;
  BatchStatus& status = *pass.batch_status;
  const uint32_t ticket = batch.tail.record + index;
  if (pass.tracks_signals) pass.gate.pending[index] = 0;
  if (index >= status.sorted() || pass.WasAnalysed(index) || !batch.ring.IsCommitted(ticket)) {
    return pass.ignored_key;
  }
  const Record& record = *batch.ring.RecordAt(ticket);
  const LaunchState* launch = pass.launches.Find(record.launch);
  if (launch == nullptr || record.block >= launch->blocks) {
    AtomicAdd(&status.strays, 1U);
    return pass.ignored_key;
  }
  if (launch->protocols.order_blocks && record.shared == 0) {
    const CodeIndex code = pass.code.Find(*launch, record.pc);
    pass.gate.pending[index] = code != kNoCode && pass.code.instructions[code].roles.signals;
  }
  return launch->first_key + launch->cluster.FirstOf(launch->cluster.NumberOf(record.block));
}

WARPSAN_HD void FindSegment(const Pass& pass, uint32_t position) {
  const uint64_t key = pass.keys[position];
  if (key == pass.ignored_key || (position != 0 && pass.keys[position - 1] == key)) return;
  const uint32_t segment = AtomicAdd(&pass.batch_status->segments, 1U);
  pass.segments[segment] = position;
  if (!pass.tracks_signals) return;
  const uint32_t index = pass.order[position];
  const Protocols& protocols = pass.LaunchAt(position)->protocols;
  if (protocols.track_signals) pass.segments[segment] = kSegmentDone;
  // Blocks that may wait start no earlier than they did, or all would be open at once.
  const uint32_t needs = protocols.order_blocks ? index : 0;
  pass.signal_segments[segment] = {position, protocols.track_signals ? needs : kSegmentDone};
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_PASS_H_
