// The sieve *clears* the accesses of a new batch that nothing can race with, so that the workers
// pass them by. It never finds a race, and may leave any access to the workers.
//
// An access starts as not cleared. It takes a proof, from shared_sieve.h or global_sieve.h, to
// change that. run/steps.h has the order of the steps below.

#ifndef WARPSAN_SHADOW_SIEVE_SIEVE_H_
#define WARPSAN_SHADOW_SIEVE_SIEVE_H_

#include <cstdint>

#include "shadow/rule/access_type.h"
#include "shadow/sieve/global_sieve.h"
#include "shadow/sieve/open_operations.h"
#include "shadow/sieve/proxy_sieve.h"
#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/shared_sieve.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/sieve/witness_inserter.h"
#include "shadow/sieve/word_table.h"
#include "shadow/simt/batched_counter.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"
#include "shadow/trace/optimizations.h"
#include "shadow/trace/protocols.h"
#include "shadow/trace/record.h"
#include "shadow/trace/segment.h"
#include "shadow/witness/witness.h"

namespace warpsan {

namespace sieve_internal {

// Null if the position holds no record, or the sieve leaves its launch alone.
WARPSAN_HD LaunchState* SiftedLaunchAt(const SieveView& view, uint32_t position) {
  if (!view.batch.HasRecordAt(position) || !view.knows_open_blocks) return nullptr;
  LaunchState& launch = view.LaunchAt(position);
  return launch.plan.is_sifted ? &launch : nullptr;
}

// Gives their age to the records of the epoch that outlasts the batch, which `epoch` is at the
// start of. Collective.
WARPSAN_HD void AgeOpenEpoch(const SummarizedSegment& epoch, bool follows_barrier) {
  const LaneMask saw_warp_sync = LanesWhere(kAllLanes, [&](int lane) {
    bool saw = false;
    epoch.ForShareOfLane(
        lane, [&](uint32_t, const RecordSummary& summary) { saw |= summary.syncs_lanes(); });
    return saw;
  });
  const RecordSummary::Age age = follows_barrier || saw_warp_sync != 0 ? RecordSummary::kUnknownAge
                                                                       : RecordSummary::kAsAtStart;
  ForLanes(kAllLanes, [&](int lane) {
    epoch.ForShareOfLane(lane, [&](uint32_t, RecordSummary& summary) { summary.age = age; });
  });
}

WARPSAN_HD RecordSummary::Kind KindOf(const Record& record, Roles roles,
                                      const Protocols& protocols) {
  using enum RecordSummary::Kind;
  const auto operation = static_cast<Operation>(record.operation);
  const bool whole_warp = record.lanes == kAllLanes;
  if (IsAccess(operation)) return record.shared != 0 ? kShared : kGlobal;
  if (operation == Operation::kExit) return kExit;
  if (protocols.EndsEpoch(record, roles)) return kBarrier;
  if (SyncsWarp(record, roles)) return whole_warp ? kWarpSync : kLaneSync;
  if (operation == Operation::kAllocate) return kUnknown;
  if (operation == Operation::kNote)
    return static_cast<Note>(record.address) == Note::kUnknownImage ? kUnknown : kOther;
  if (operation <= Operation::kReturn || !protocols.pipelined()) return kOther;
  if (operation == Operation::kCopyLoad) return kGlobal;
  if (operation == Operation::kCopyStore) return kCopy;
  if (operation == Operation::kCommit) return whole_warp ? kCommit : kOther;
  if (operation == Operation::kMma) return kMma;
  const bool is_followed = whole_warp && record.address <= AwaitedGroups::kMaxLeft;
  if (operation == Operation::kMmaWait) return is_followed ? kMmaWait : kOther;
  if (operation != Operation::kWait || roles.awaits_bulk_reads || roles.awaits_bulk_writes) {
    return kOpaque;
  }
  return is_followed ? kWait : kOther;
}

}  // namespace sieve_internal

WARPSAN_HD void Summarize(const SieveView& view, uint32_t position) {
  LaunchState* launch = sieve_internal::SiftedLaunchAt(view, position);
  if (launch == nullptr) {
    view.SummaryAt(position) = {.lanes = kAllLanes};
    return;
  }
  const Record record = view.batch.RecordAt(position);
  const auto operation = static_cast<Operation>(record.operation);
  const CodeIndex code = view.code.Find(*launch, record.pc);
  RecordSummary summary = {
      .lanes = record.lanes,
      .kind = sieve_internal::KindOf(record, view.code.RolesOf(code), launch->protocols),
      .use = RecordSummary::kWrite,
      .sharing = RecordSummary::kPrivate,
      .warp = static_cast<uint8_t>(record.warp),
      .size_log = static_cast<uint8_t>(record.size_log)};
  summary.inert = code != kNoCode && view.code.instructions[code].is_inert();
  if (summary.kind == RecordSummary::Kind::kWait || summary.kind == RecordSummary::Kind::kMmaWait) {
    summary.size_log = record.address;
  } else if (summary.is_access() && code == kNoCode) {
    summary.kind = RecordSummary::Kind::kUnknown;
  } else if (summary.kind == RecordSummary::Kind::kMma) {
    summary.use = RecordSummary::kRead;
    summary.size_log = kGranuleLog;
    summary.commits = view.batch.ring.TransferAt(record.payload).commits();
  } else if (IsAccess(operation)) {
    const AccessType type =
        MakeAccessType(operation, record.size_log, view.code.instructions[code].traits);
    summary.use = UseOfShared(type);
    summary.sharing = SharingOfGlobal(type);
    summary.is_read_only = view.code.instructions[code].is_read_only;
    if (record.shared == 0 && view.code.RolesOf(code).observes && !launch->progress.has_observed) {
      launch->progress.has_observed = true;
    }
  }
  view.SummaryAt(position) = summary;
}

WARPSAN_HD void ClaimLines(const SieveView& view, uint32_t position) {
  if (view.SummaryAt(position).kind == RecordSummary::Kind::kGlobal)
    GlobalSieve(view, position).Claim();
}

WARPSAN_HD void MatchPatterns(const SieveView& view, uint32_t position) {
  if (view.SummaryAt(position).kind == RecordSummary::Kind::kGlobal)
    GlobalSieve(view, position).MatchPatterns();
}

WARPSAN_HD void ProveGlobal(const SieveView& view, uint32_t position) {
  RecordSummary& summary = view.SummaryAt(position);
  if (summary.kind != RecordSummary::Kind::kGlobal) return;
  summary.proved = GlobalSieve(view, position).IsHarmless();
  if (summary.proved) return;
  LaunchState& launch = view.LaunchAt(position);
  if (!launch.in_batch.may_conflict) launch.in_batch.may_conflict = true;
}

// For the shares of segments that one warp takes in turn. Collective.
class ProveShared {
 public:
  struct Scratch {
    WordUsers cells[WordTable::kWords];
  };

  WARPSAN_HD ProveShared(const SieveView& view, Scratch& scratch)
      : view_(view), sieve_(view, scratch.cells) {}

  WARPSAN_HD void operator()(uint32_t task, Share share) {
    const SummarizedSegment segment(view_, view_.tasks[task].position);
    LaunchState* launch = sieve_internal::SiftedLaunchAt(view_, segment.position());
    if (launch == nullptr || segment.summary().deferred) return;
    const SharedSieve::Extent extent = sieve_.Run(*launch, segment, share);
    if (share.index != 0) return;
    if (launch->protocols.has_mma()) LeaveProxyCrossings(view_, *launch, segment, extent.goes_on);
    if (!launch->plan.follows_signals()) {
      SummarizedSegment open_epoch = segment;
      open_epoch.Next(extent.open_epoch - segment.position());
      sieve_internal::AgeOpenEpoch(open_epoch, extent.open_epoch != segment.position());
    }
    if (!extent.is_whole) return;
    Once([&] { segment.summary().opens_whole_block = true; });
    whole_blocks_.Add(&launch->in_batch.whole_blocks, 1);
  }

 private:
  const SieveView& view_;
  SharedSieve sieve_;
  BatchedCounter whole_blocks_;
};

// A global access that is proved harmless within its batch may still need a witness: a later batch
// could race with it, and a footprint is read from witnesses. Runs for each position.
WARPSAN_HD void PlanWitnesses(const SieveView& view, uint32_t position) {
  RecordSummary& summary = view.SummaryAt(position);
  const bool is_global = summary.kind == RecordSummary::Kind::kGlobal;
  if (summary.deferred || !summary.touches_memory() || (summary.is_cleared() && !is_global)) return;
  LaunchState& launch = view.LaunchAt(position);
  if (summary.is_cleared() && (launch.spans_batches() || launch.in_batch.wants_footprint)) {
    if (launch.plan.Uses(Optimization::kInsertion)) {
      summary.insertion = WitnessInserter(view, launch, position).Choose();
    }
    summary.needs_worker = summary.insertion == RecordSummary::kNoWitness;
  }
  if (!summary.is_cleared() && !launch.in_batch.has_uncleared) launch.in_batch.has_uncleared = true;
}

// Keeps the workers from a deferred block, and finishes one that has nothing left to check, unless
// its signals may matter to another. For the segments that one warp takes in turn. Collective.
class RetireSegment {
 public:
  WARPSAN_HD explicit RetireSegment(const SieveView& view) : view_(view) {}

  WARPSAN_HD void operator()(uint32_t index) {
    SegmentTask& task = view_.tasks[index];
    const SummarizedSegment segment(view_, task.position);
    if (segment.summary().deferred) return Once([&] { task.needs = SegmentTask::kDone; });
    LaunchState* launch = sieve_internal::SiftedLaunchAt(view_, segment.position());
    if (launch == nullptr) return;

    const bool signals = launch->plan.follows_signals();
    const bool may_retire =
        launch->plan.Uses(Optimization::kBlockRetiring) &&
        (!signals || (!launch->spans_batches() && !launch->in_batch.has_uncleared));
    PerLane<uint32_t> left;
    PerLane<uint32_t> cleared;
    ForLanes(kAllLanes, [&](int lane) {
      segment.ForShareOfLane(lane, [&](uint32_t position, RecordSummary summary) {
        if (summary.touches_memory()) ++(summary.is_cleared() ? cleared : left)[lane];
        if (signals && may_retire) view_.gate.pending[view_.batch.indices[position]] = 0;
      });
    });
    accesses_.Add(&view_.batch.status->sifted, SumOf(kAllLanes, cleared));
    if (!may_retire || UnionOf(kAllLanes, left) != 0 || !segment.summary().opens_whole_block)
      return;
    Once([&] {
      task.needs = SegmentTask::kDone;
      if (!launch->progress.started) launch->progress.started = true;
    });
    blocks_.Add(&launch->progress.finished_blocks, 1);
  }

 private:
  const SieveView& view_;
  BatchedCounter accesses_;
  BatchedCounter blocks_;
};

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_SIEVE_H_
