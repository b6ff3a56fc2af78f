// What the analysis knows about a launch, in three parts by how long each lasts.

#ifndef WARPSAN_SHADOW_TRACE_LAUNCH_H_
#define WARPSAN_SHADOW_TRACE_LAUNCH_H_

#include <cstdint>

#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/cluster_shape.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/protocols.h"
#include "shadow/trace/time.h"

namespace warpsan {

// Fixed when the launch begins.
struct LaunchDescription {
  WARPSAN_HD uint32_t ThreadX(int warp, int lane) const {
    return (warp * kLanes + lane) % block_width;
  }

  // Elsewhere an access's site depends on its lane's stack.
  WARPSAN_HD bool IsInBody(CodeIndex code) const { return code - entry < body_instructions; }

  uint32_t tag;  // What its records call it. A later launch may get the same.
  uint32_t blocks;
  uint32_t threads_per_block;
  uint32_t block_width;  // blockDim.x
  ClusterShape cluster;  // Of one block, unless it is pipelined.
  CodeIndex entry;
  uint32_t body_instructions;  // From there on, so many belong to no function that it calls.
  uint32_t first_range;        // Its functions, in order of pc.
  uint32_t range_count;
  UnmodelledSync unmodelled;
  Protocols protocols;

  // The Engine sets these.
  Plan plan;
  uint64_t serial;  // Unlike its tag, never used again.
};

// The most warps that may analyse at once.
inline constexpr uint32_t kMaxWorkers = 8192;

// Where a launch's shadow of global memory hangs in the pool.
struct GlobalShadowRoots {
  Node lines;                                        // See global_shadow.h.
  Node inserted;                                     // See node_allocator.h.
  Node marks;                                        // See read_marks.h.
  Node arena_cursors[kMaxWorkers / kSlotsPerChunk];  // Chunks of one cursor a worker.
};

// Signs that only some threads of a block reach a barrier, which the advice of a report may name.
struct BarrierSigns {
  AtomicWord paired;    // The first two instructions that one barrier joined: a pc in each half.
  uint32_t after_exit;  // The pc of the first that some threads have left the block before.
};

// Grows from the launch's first record to its last.
struct LaunchProgress {
  GlobalShadowRoots global;
  BarrierSigns barrier_signs;
  uint32_t finished_blocks;
  uint32_t crowd_questions;  // In the CrowdLog.
  Time batch_time;           // If it follows signals, the time of the batch's first record.
  bool started;
  bool has_observed;  // A strong read of global memory is in this batch, or was in an earlier one.

  // Each of these leaves it checked in part.
  bool ran_unknown_code;
  bool ran_unknown_operation;
  bool used_unknown_image;
  bool clock_overflowed;
  bool barriers_overflowed;  // Some mbarriers of a block share a slot.
  bool lost_phases;          // Of some mbarrier.
  bool wrote_marked_line;    // See mark_review.h.

  bool works_in_place;  // It has read marks, and wrote a line whose reads have witnesses.
};

// Starts anew with each batch.
struct LaunchInBatch {
  // The host sets these.
  uint64_t first_key;  // Its blocks sort under the keys from here on.
  bool wants_footprint;
  bool forget_global;  // The roots were cleared to make room: free what hung from them.

  // The sieve sets these.
  bool may_conflict;      // Two of its global accesses in the batch may race.
  bool has_uncleared;     // Some access is not cleared.
  uint32_t whole_blocks;  // Those whose records are all in it.
  uint32_t young_blocks;  // Those still running at its end, as deferral.h tells them apart.
  uint32_t old_blocks;
};

struct LaunchState : LaunchDescription {
  WARPSAN_HD bool has_finished() const { return progress.finished_blocks >= blocks; }

  // Once the sieve has counted its whole blocks.
  WARPSAN_HD bool spans_batches() const { return in_batch.whole_blocks != blocks; }

  LaunchProgress progress;
  LaunchInBatch in_batch;
};

// The launches that may still have records, in order of tag.
struct LaunchTable {
  WARPSAN_HD LaunchState* Find(uint32_t tag) const {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
      const uint32_t middle = (low + high) / 2;
      if (launches[middle].tag < tag) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low < count && launches[low].tag == tag ? &launches[low] : nullptr;
  }

  LaunchState* launches;
  uint32_t count;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_TRACE_LAUNCH_H_
