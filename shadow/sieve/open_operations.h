// Tells the sieve which of a block's cp.async and wgmma may still be in flight when an epoch
// starts. It follows only commits and waits of whole warps, so it may take a finished one for an
// open one.

#ifndef WARPSAN_SHADOW_SIEVE_OPEN_OPERATIONS_H_
#define WARPSAN_SHADOW_SIEVE_OPEN_OPERATIONS_H_

#include <cstdint>

#include "shadow/sieve/record_summary.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/clock_rows.h"
#include "shadow/trace/launch.h"

namespace warpsan {

// The groups of one kind of operation, by warp. Each value is a sorted position before which the
// warp's operations are meant, or 0. All methods are collective.
class AwaitedGroups {
 public:
  // A wait that leaves more groups than this is not followed.
  static constexpr uint32_t kMaxLeft = 7;

  WARPSAN_HD void Commit(int warp, uint32_t position) {
    ForLanes(LaneBit(warp), [&](int own) {
      for (uint32_t age = kMaxLeft; age > 0; --age) commits_[age][own] = commits_[age - 1][own];
      commits_[0][own] = position + 1;
    });
  }

  WARPSAN_HD void Wait(int warp, uint32_t groups_left) {
    ForLanes(LaneBit(warp), [&](int own) {
      for (uint32_t age = 0; age <= kMaxLeft; ++age) {
        if (age == groups_left && commits_[age][own] > awaited_[own]) {
          awaited_[own] = commits_[age][own];
        }
      }
    });
  }

  WARPSAN_HD void StartEpoch() { finished_ = awaited_; }

  // What was awaited before the epoch.
  WARPSAN_HD const PerLane<uint32_t>& finished() const { return finished_; }

 private:
  PerLane<uint32_t> commits_[kMaxLeft + 1];  // The latest first.
  PerLane<uint32_t> awaited_;
  PerLane<uint32_t> finished_;
};

// Positions are sorted ones. All methods are collective.
class OpenOperations {
 public:
  // The block's records start at `start`. `has_past` says that an earlier batch had some too.
  WARPSAN_HD OpenOperations(RecordSummary* summaries, const LaunchState& launch, uint32_t start,
                            bool has_past)
      : summaries_(summaries),
        threads_(launch.threads_per_block),
        rows_(launch.protocols.rows),
        first_(start),
        unknown_until_(has_past ? start + 1 : 0) {}

  // Any record may be given.
  WARPSAN_HD void Apply(const RecordSummary& summary, uint32_t position) {
    if (summary.kind == RecordSummary::Kind::kCommit) copies_.Commit(summary.warp, position);
    if (summary.kind == RecordSummary::Kind::kWait) copies_.Wait(summary.warp, summary.size_log);
    if (summary.kind == RecordSummary::Kind::kMma && summary.commits)
      products_.Commit(summary.warp, position);
    if (summary.kind == RecordSummary::Kind::kMmaWait)
      products_.Wait(summary.warp, summary.size_log);
  }

  // The rest is about this epoch, whatever its own commits and waits are.
  WARPSAN_HD void StartEpoch(uint32_t start) {
    start_ = start;
    copies_.StartEpoch();
    products_.StartEpoch();
    LaneMask open = 0;
    while (rows_ != 0 && first_ < start_ && (open = Among(first_)) == 0) first_ += kLanes;
    first_ = open != 0 ? first_ + FirstLane(open) : start_;
    if (start_ - first_ <= kReach) return;
    LeaveToWorkers();
    first_ = start_;
    unknown_until_ = start_ + 1;
  }

  // False if some may be open that are not among those from first() on.
  WARPSAN_HD bool AreKnown() const {
    return LanesWhere(kAllLanes, [&](int warp) {
             const auto lags = [&](ClockRow row, const AwaitedGroups& groups) {
               return (rows_ & RowBit(row)) != 0 && groups.finished()[warp] < unknown_until_;
             };
             return static_cast<uint32_t>(warp) * kLanes < threads_ &&
                    (lags(ClockRow::kCopies, copies_) || lags(ClockRow::kMma, products_));
           }) == 0;
  }

  // The position of the oldest, or else the epoch's start.
  WARPSAN_HD uint32_t first() const { return first_; }

  // Those among the 32 records from `position` on.
  WARPSAN_HD LaneMask Among(uint32_t position) const {
    PerLane<RecordSummary> summaries;
    const LaneMask issued = LanesWhere(kAllLanes, [&](int lane) {
      if (position + lane < start_) summaries[lane] = summaries_[position + lane];
      return summaries[lane].is_async();
    });
    const auto warp_of = [&](int lane) { return summaries[lane].warp; };
    const auto copies = Gather(issued, copies_.finished(), warp_of);
    const auto products = Gather(issued, products_.finished(), warp_of);
    return LanesWhere(issued, [&](int lane) {
      return position + lane >=
             (summaries[lane].kind == RecordSummary::Kind::kMma ? products : copies)[lane];
    });
  }

  // They may race with an access of this epoch, whatever was proved of the one that issued them.
  WARPSAN_HD void LeaveToWorkers() const {
    for (uint32_t position = first_; position < start_; position += kLanes) {
      ForLanes(Among(position), [&](int lane) { summaries_[position + lane].needs_worker = true; });
    }
  }

 private:
  // Each epoch looks back to the oldest open one, but no further than so many records.
  static constexpr uint32_t kReach = 4096;

  RecordSummary* summaries_;
  uint32_t threads_;
  uint32_t rows_;
  uint32_t start_ = 0;
  uint32_t first_;
  uint32_t unknown_until_;
  AwaitedGroups copies_;
  AwaitedGroups products_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_OPEN_OPERATIONS_H_
