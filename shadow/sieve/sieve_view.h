// What the sieve may use of a pass. Its own tables last as long as their batch.

#ifndef WARPSAN_SHADOW_SIEVE_SIEVE_VIEW_H_
#define WARPSAN_SHADOW_SIEVE_SIEVE_VIEW_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/order/signals/signal_gate.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/simt/atomics.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/batch.h"
#include "shadow/trace/code_map.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/segment.h"
#include "shadow/witness/crowd_log.h"
#include "shadow/witness/written_regions.h"

namespace warpsan {

// A line of global memory that one launch writes. It starts zeroed.
//
//   bytes 0-3 tag    4-7 first_writer    8-11 written_words
//       12-15 mapping:17 thread:10 ruled_out:5
struct alignas(16) LineClaim {
  uint32_t tag;
  uint32_t first_writer;  // The lowest position of one, inverted.
  uint32_t written_words;
  uint32_t bits;  // The mapping and the thread are those of any one writer.
};

struct SieveTables {
  // A record claims at most one line for each lane, and seldom more than four.
  static uint32_t ClaimsFor(uint32_t records, uint32_t ring_capacity) {
    return std::min(std::bit_ceil(kLanes * records), 2 * ring_capacity);
  }

  RecordSummary* summaries;  // By sorted position.
  WrittenRegions* written;
  LineClaim* claims;
  uint32_t claim_count;  // A power of two.
};

struct SieveView {
  // The position holds a record, of a launch that is open.
  WARPSAN_HD LaunchState& LaunchAt(uint32_t position) const {
    return *launches.Find(batch.RecordAt(position).launch);
  }

  WARPSAN_HD RecordSummary& SummaryAt(uint32_t position) const {
    return tables.summaries[position];
  }

  // The state of a block as earlier batches have left it. That of a new block is node 0, all zero.
  WARPSAN_HD Node StateOf(const LaunchDescription& launch, uint32_t block) const {
    return open_blocks.Find(launch.tag, block);
  }

  const SortedBatch& batch;
  const CodeMap& code;
  const LaunchTable& launches;
  const Pool& pool;
  const OpenBlocks& open_blocks;
  const SieveTables& tables;
  SegmentTask* tasks;
  const SignalGate& gate;
  const CrowdLog& crowds;
  bool knows_open_blocks;  // Otherwise their table has overflowed, and nothing may be cleared.
};

// One of several warps that work on a segment at once.
struct Share {
  uint32_t index = 0;
  uint32_t count = 1;
};

// A place in a segment, with the summaries of its records.
class SummarizedSegment : public Segment {
 public:
  WARPSAN_HD SummarizedSegment(const SortedBatch& batch, const SieveTables& tables,
                               uint32_t position)
      : Segment(batch, position), summaries_(tables.summaries) {}
  WARPSAN_HD SummarizedSegment(const SieveView& view, uint32_t position)
      : SummarizedSegment(view.batch, view.tables, position) {}

  WARPSAN_HD RecordSummary& summary(uint32_t ahead = 0) const {
    return summaries_[position() + ahead];
  }

  // Calls visit(position, summary) in order, for the records from here on that fall to this lane.
  template <typename Visitor>
  WARPSAN_HD void ForShareOfLane(int lane, Visitor visit, Share share = {}) const {
    for (uint32_t at = position() + share.index * kLanes + lane; Holds(at);
         at += share.count * kLanes) {
      visit(at, summaries_[at]);
    }
  }

  // Counts its records among the next 32. Starts them on their way to the cache, and what it takes
  // to find the 32 after those. Collective.
  WARPSAN_HD int LookAhead() const {
    return CountLanes(LanesWhere(kAllLanes, [&](int lane) {
      const uint32_t at = position() + lane;
      if (!Holds(at)) return false;
      if (at + kLanes < batch().claimed) {
        Prefetch(&batch().keys[at + kLanes]);
        Prefetch(&batch().indices[at + kLanes]);
        Prefetch(&summary(lane + kLanes));
      }
      if (const RecordSummary own = summary(lane);
          own.is_cleared() || own.is_event() || own.syncs_lanes()) {
        Prefetch(&batch().RecordAt(at));
      } else {
        batch().ring.PrefetchPayload(batch().RecordAt(at));
      }
      return true;
    }));
  }

 private:
  RecordSummary* summaries_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_SIEVE_VIEW_H_
