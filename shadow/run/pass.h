// All that one pass of the analysis works on, in the memory of its processor. steps.h lists what a
// pass does. Each stage below run/ gets a view of only the tables that it needs.
//
// A pass that stalls for lack of room is followed by another over the rest of the same batch.

#ifndef WARPSAN_SHADOW_RUN_PASS_H_
#define WARPSAN_SHADOW_RUN_PASS_H_

#include <cstdint>

#include "shadow/check/check_view.h"
#include "shadow/order/block_state.h"
#include "shadow/order/events/order_view.h"
#include "shadow/rule/hazard.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/code_map.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/plan.h"
#include "shadow/trace/segment.h"
#include "shadow/trace/sites.h"
#include "shadow/witness/footprint.h"

namespace warpsan {

// Starts each pass zeroed.
struct PassStatus {
  FreeChunks free_chunks;
  AtomicWord footprint_units;
  uint32_t next_task;
  uint32_t hazards;
  uint32_t suspects;
  bool progressed;  // A record was analysed.
  bool stalled;     // A worker left records for the next pass.
  bool pool_empty;
  bool hazards_full;
  bool too_many_open_blocks;
};

// What the host has decided of a pass.
struct PassPlan {
  WARPSAN_HD bool Has(Variant variant) const {
    return (variants >> static_cast<int>(variant) & 1) != 0;
  }
  WARPSAN_HD bool follows_signals() const {
    return Has(Variant::kSignals) || Has(Variant::kPipelines);
  }

  uint8_t variants;  // A bit for that of each open launch.
  uint32_t max_signal_workers;
  Optimizations optimizations;
};

struct Pass {
  WARPSAN_HD CheckView check_view() const {
    return {{batch, code, sites, pool, signals}, hazards, *sieve.written};
  }

  WARPSAN_HD SieveView sieve_view() const {
    return {batch, code,  launches,     pool,           open_blocks,
            sieve, tasks, signals.gate, signals.crowds, !status->too_many_open_blocks};
  }

  PassPlan plan;
  PassStatus* status;

  // The records, and what they refer to.
  SortedBatch batch;
  SegmentTask* tasks;  // One for each segment.
  LaunchTable launches;
  CodeMap code;
  SiteTable sites;

  // The state of the analysis.
  Pool pool;
  OpenBlocks open_blocks;
  SignalTables signals;
  SieveTables sieve;

  // Its results.
  HazardTable hazards;
  FootprintList footprints;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_RUN_PASS_H_
