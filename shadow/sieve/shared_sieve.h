// Proves, for each barrier epoch of a block that lies wholly in the batch, that no two of its
// accesses of shared memory race. Those of any other epoch are left to the workers.
//
// An epoch is safe if all its accesses read, or all are atomic, or a replay meets no conflict. A
// cp.async or a wgmma belongs to every epoch up to the first barrier after its wait.

#ifndef WARPSAN_SHADOW_SIEVE_SHARED_SIEVE_H_
#define WARPSAN_SHADOW_SIEVE_SHARED_SIEVE_H_

#include <cstdint>

#include "shadow/order/block_state.h"
#include "shadow/sieve/epoch_muting.h"
#include "shadow/sieve/epoch_replay.h"
#include "shadow/sieve/open_operations.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/sieve/word_table.h"
#include "shadow/simt/lanes.h"
#include "shadow/simt/pool.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/segment.h"

namespace warpsan {

// All methods are collective.
class SharedSieve {
 public:
  // `cells` are as WordTable needs them.
  WARPSAN_HD SharedSieve(const SieveView& view, WordUsers* cells) : view_(view), table_(cells) {}

  struct Extent {
    bool is_whole;        // The segment holds its block from start to end.
    bool goes_on;         // The block outlasts the batch.
    uint32_t open_epoch;  // Where the epoch starts that outlasts the batch; or the segment's end.
  };

  // `segment` is at its first record. Each share finds all epochs, and replays only its own.
  WARPSAN_HD Extent Run(const LaunchState& launch, const SummarizedSegment& segment, Share share) {
    const Node state = view_.StateOf(launch, segment.record().block);
    const BlockState& block = *view_.pool.At<BlockState>(state);
    running_threads_ = state != 0 ? block.running_threads : launch.threads_per_block;
    ForLanes(kAllLanes, [&](int warp) {
      past_barrier_[warp] = state != 0 ? block.clock.past_barrier(warp) : kAllLanes;
    });
    OpenOperations open(view_.tables.summaries, launch, segment.position(), state != 0);
    async_sizes_ = {};
    uint32_t tasks = 0;
    for (uint32_t start = segment.position();;) {
      open.StartEpoch(start);
      Epoch epoch = Scan(segment, start, open);
      const bool has_past = start == segment.position() && state != 0;
      epoch.is_known =
          !has_past && epoch.ending != Ending::kBatch && !epoch.Has(kOpaque) && open.AreKnown();
      // The shares have to agree on this, so it must not depend on what any of them changes.
      const bool is_task = epoch.uses() != 0 || !epoch.is_known;
      if (is_task && tasks++ % share.count == share.index) Sift(launch, epoch, open);
      if (epoch.ending == Ending::kBatch) return {false, true, start};
      if (epoch.ending == Ending::kExit) {
        return {state == 0 && !segment.Holds(epoch.end), false, epoch.end};
      }
      start = epoch.end;
    }
  }

 private:
  enum class Ending : uint8_t { kBarrier, kExit, kBatch };

  // What a scan finds, above the uses of shared memory.
  enum Content : uint32_t {
    kOpaque = 4,
    kGlobal = 8,
    kActive = 16,     // An access of shared memory that is not inert.
    kFirstSize = 32,  // And a bit for each larger size of those.
  };

  // Its end is just past the record that ends it.
  struct Epoch : EpochSpan {
    WARPSAN_HD bool Has(Content content) const { return (contents & content) != 0; }
    WARPSAN_HD uint32_t uses() const { return contents & RecordSummary::kWrite; }

    Ending ending;
    uint32_t contents;
    bool is_known;  // All that may race in it is at hand.
  };

  WARPSAN_HD void Sift(const LaunchState& launch, const Epoch& epoch, OpenOperations& open) {
    if (!IsSafe(launch, epoch, open)) return open.LeaveToWorkers();
    ForLanes(kAllLanes, [&](int lane) {
      epoch.ForShareOfLane(lane, [&](uint32_t position) {
        if (SummaryAt(position).is_shared()) SummaryAt(position).proved = true;
      });
    });
    if (launch.plan.Uses(Optimization::kMuting) && epoch.Has(kActive)) {
      MuteEpoch(view_, launch, epoch, epoch.Has(kGlobal));
    }
  }

  WARPSAN_HD bool IsSafe(const LaunchState& launch, const Epoch& epoch,
                         const OpenOperations& open) {
    if (!epoch.is_known || !launch.plan.Uses(Optimization::kSharedSieve)) return false;
    const bool has_one_use = epoch.uses() != RecordSummary::kWrite && open.first() == epoch.start;
    return has_one_use || EpochReplay(view_, table_, epoch).IsClean(open);
  }

  WARPSAN_HD Epoch Scan(const Segment& segment, uint32_t start, OpenOperations& open) {
    PerLane<uint32_t> seen = async_sizes_;
    Epoch epoch = {{start, start}, Ending::kBatch};
    for (LaneMask held = kAllLanes; held == kAllLanes && epoch.ending == Ending::kBatch;) {
      PerLane<RecordSummary> summaries;
      held = LanesWhere(kAllLanes, [&](int lane) {
        if (epoch.end + lane < view_.batch.claimed) summaries[lane] = SummaryAt(epoch.end + lane);
        return segment.Holds(epoch.end + lane);
      });
      LaneMask events = LanesWhere(held, [&](int lane) { return summaries[lane].is_event(); });
      for (; events != 0 && epoch.ending == Ending::kBatch; events = WithoutFirstLane(events)) {
        const RecordSummary summary = ValueOfLane(summaries, FirstLane(events));
        open.Apply(summary, epoch.end + FirstLane(events));
        epoch.ending = Apply(summary);
        if (epoch.ending != Ending::kBatch) held = LanesBelow(FirstLane(events)) << 1 | 1;
      }
      ForLanes(held, [&](int lane) {
        const RecordSummary& summary = summaries[lane];
        if (summary.is_shared()) {
          seen[lane] |=
              summary.use | kFirstSize << summary.size_log | (summary.inert ? 0U : kActive);
        }
        if (summary.is_async()) async_sizes_[lane] |= kFirstSize << summary.size_log;
        if (summary.kind == RecordSummary::Kind::kOpaque) seen[lane] |= kOpaque;
        if (summary.kind == RecordSummary::Kind::kGlobal) seen[lane] |= kGlobal;
      });
      epoch.end += CountLanes(held);
    }
    epoch.contents = UnionOf(kAllLanes, seen);
    if (epoch.contents >= kFirstSize) epoch.word_log = FirstLane(epoch.contents / kFirstSize);
    return epoch;
  }

  // Tells a new barrier as BlockClock does. kBatch if the epoch goes on.
  WARPSAN_HD Ending Apply(const RecordSummary& summary) {
    if (summary.kind == RecordSummary::Kind::kExit) {
      const auto threads = static_cast<uint32_t>(CountLanes(summary.lanes));
      if (threads >= running_threads_) return Ending::kExit;
      running_threads_ -= threads;
    }
    if (summary.kind != RecordSummary::Kind::kBarrier) return Ending::kBatch;
    const bool is_new = (ValueOfLane(past_barrier_, summary.warp) & summary.lanes) != 0;
    ForLanes(kAllLanes, [&](int warp) {
      past_barrier_[warp] =
          (is_new ? 0 : past_barrier_[warp]) | (warp == summary.warp ? summary.lanes : 0);
    });
    return is_new ? Ending::kBarrier : Ending::kBatch;
  }

  WARPSAN_HD RecordSummary& SummaryAt(uint32_t position) const { return view_.SummaryAt(position); }

  const SieveView& view_;
  WordTable table_;
  uint32_t running_threads_ = 0;
  PerLane<LaneMask> past_barrier_;  // By warp.
  PerLane<uint32_t> async_sizes_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_SHARED_SIEVE_H_
