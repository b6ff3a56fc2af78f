// Sifts out of a new batch the accesses that nothing can race with, so that the workers neither
// check them nor keep full witnesses of them. It never finds a race: whatever it cannot clear is
// left to the workers, and so is nearly all of a launch with bulk copies or clusters.
//
// Each step runs for every sorted position or every segment, in parallel. They run in the order
// below. Those of deferral.h follow ClearLines, that of ended_blocks.h SiftShared, and those of
// keeping.h SiftGlobal.

#ifndef WARPSAN_SHADOW_SIEVE_H_
#define WARPSAN_SHADOW_SIEVE_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/ended_blocks.h"
#include "shadow/global_sieve.h"
#include "shadow/keeping.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/open_operations.h"
#include "shadow/operand_sieve.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/proxy_sieve.h"
#include "shadow/race_rule.h"
#include "shadow/segment.h"
#include "shadow/shared_sieve.h"
#include "shadow/sieve_tables.h"
#include "shadow/tally.h"

namespace warpsan {

namespace sieve_internal {

// Null if the position holds no record, or the sieve leaves its launch alone.
WARPSAN_HD LaunchState* SiftedLaunchAt(const Pass& pass, uint32_t position) {
  if (pass.keys[position] == pass.ignored_key || pass.status->too_many_open_blocks) return nullptr;
  LaunchState* launch = pass.LaunchAt(position);
  return launch->protocols.is_sifted() ? launch : nullptr;
}

// Gives their age to the records of the epoch that outlasts the batch, which `epoch` is at the
// start of. Uniform.
WARPSAN_HD void AgeOpenEpoch(const Segment& epoch, bool follows_barrier) {
  const LaneMask saw_warp_sync = LanesWhere(kAllLanes, [&](int lane) {
    bool saw = false;
    epoch.ForShareOfLane(lane, [&](uint32_t, const Note& note) { saw |= note.syncs_lanes(); });
    return saw;
  });
  const Note::Age age =
      follows_barrier || saw_warp_sync != 0 ? Note::kUnknownAge : Note::kAsAtStart;
  ForLanes(kAllLanes, [&](int lane) {
    epoch.ForShareOfLane(lane, [&](uint32_t, Note& note) { note.age = age; });
  });
}

WARPSAN_HD Note::Kind KindOf(const Record& record, Roles roles, const Protocols& protocols) {
  using enum Note::Kind;
  const auto operation = static_cast<Operation>(record.operation);
  const bool whole_warp = record.lanes == kAllLanes;
  if (IsAccess(operation)) return record.shared != 0 ? kShared : kGlobal;
  if (operation == Operation::kExit) return kExit;
  if (protocols.EndsEpoch(record, roles)) return kBarrier;
  if (SyncsWarp(record, roles)) return whole_warp ? kWarpSync : kLaneSync;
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

WARPSAN_HD void NoteRecord(const Pass& pass, uint32_t position) {
  LaunchState* launch = sieve_internal::SiftedLaunchAt(pass, position);
  if (launch == nullptr) {
    pass.sieve.notes[position] = {.lanes = kAllLanes};
    return;
  }
  const Record record = pass.RecordAt(position);
  const auto operation = static_cast<Operation>(record.operation);
  const CodeIndex code = pass.code.Find(*launch, record.pc);
  Note note = {.lanes = record.lanes,
               .kind = sieve_internal::KindOf(record, pass.code.RolesOf(code), launch->protocols),
               .warp = static_cast<uint8_t>(record.warp),
               .size_log = static_cast<uint8_t>(record.size_log),
               .use = Note::kWrite,
               .rivals = Note::kAll};
  note.harmless = note.kind != Note::Kind::kGlobal && note.kind != Note::Kind::kOpaque;
  note.inert = code != kNoCode && pass.code.instructions[code].is_inert();
  if (note.kind == Note::Kind::kWait || note.kind == Note::Kind::kMmaWait) {
    note.size_log = record.address;
  } else if (note.is_access() && code == kNoCode) {
    note.kind = Note::Kind::kOther;
    note.harmless = false;
  } else if (note.kind == Note::Kind::kMma) {
    note.use = Note::kRead;
    note.size_log = kGranuleLog;
    note.commits = pass.batch.ring.TransferAt(record.payload).commits;
  } else if (IsAccess(operation)) {
    const AccessType type =
        MakeAccessType(operation, record.size_log, pass.code.instructions[code].traits);
    note.use = UseOfShared(type);
    note.rivals = RivalsOfGlobal(type);
    if (record.shared == 0 && pass.code.RolesOf(code).observes && !launch->has_observed) {
      launch->has_observed = true;
    }
  }
  pass.sieve.notes[position] = note;
}

WARPSAN_HD void ClaimLines(const Pass& pass, uint32_t position) {
  if (!pass.optimizations.Has(Optimization::kGlobalSieve)) return;
  if (pass.sieve.notes[position].kind == Note::Kind::kGlobal) GlobalSieve(pass, position).Claim();
}

WARPSAN_HD void ContestLines(const Pass& pass, uint32_t position) {
  if (!pass.optimizations.Has(Optimization::kGlobalSieve)) return;
  if (pass.sieve.notes[position].kind == Note::Kind::kGlobal) GlobalSieve(pass, position).Contest();
}

WARPSAN_HD void ClearLines(const Pass& pass, uint32_t position) {
  Note& note = pass.sieve.notes[position];
  if (note.kind != Note::Kind::kGlobal) return;
  const GlobalSieve::Finding finding = pass.optimizations.Has(Optimization::kGlobalSieve)
                                           ? GlobalSieve(pass, position).Judge()
                                           : GlobalSieve::Finding{false};
  note.harmless = finding.is_harmless;
  if (finding.is_harmless && !finding.reads_written_line) return;
  LaunchState& launch = *pass.LaunchAt(position);
  if (!finding.is_harmless && !launch.may_conflict) launch.may_conflict = true;
  if (finding.reads_written_line) {
    launch.in_place_loads.Add(pass.code.Find(launch, pass.RecordAt(position).pc));
  }
}

// Runs for each share of each segment. Uniform.
WARPSAN_HD void SiftShared(const Pass& pass, uint32_t index, Share share, SharedSieve& sieve,
                           Tally& whole_blocks) {
  const uint32_t start = pass.StartOf(index);
  LaunchState* launch = sieve_internal::SiftedLaunchAt(pass, start);
  if (launch == nullptr || pass.sieve.notes[start].deferred) return;
  const Segment segment(pass, start);
  const SharedSieve::Extent extent = sieve.Run(*launch, segment, share);
  if (share.index != 0) return;
  if (launch->protocols.has_mma()) DoubtAcrossProxies(pass, *launch, segment, extent.goes_on);
  if (!launch->protocols.track_signals) {
    Segment open_epoch = segment;
    open_epoch.Next(extent.open_epoch - start);
    sieve_internal::AgeOpenEpoch(open_epoch, extent.open_epoch != start);
  }
  if (!extent.is_whole) return;
  Once([&] { pass.sieve.notes[start].opens_whole_block = true; });
  whole_blocks.Add(&launch->whole_blocks, 1);
}

// Likewise, if some launch tracks signals.
WARPSAN_HD void SiftOperands(const Pass& pass, uint32_t index, Share share, SharedLines& scratch) {
  const Segment segment(pass, pass.StartOf(index));
  const LaunchState& launch = *pass.LaunchAt(segment.position());
  if (!pass.optimizations.Has(Optimization::kOperandSieve) || !launch.protocols.has_mma() ||
      launch.protocols.is_sifted() || pass.status->too_many_open_blocks) {
    return;
  }
  const uint32_t cleared = OperandSieve(pass, launch, scratch).Run(segment, share);
  Once([&] { AtomicAdd(&pass.batch_status->sifted, cleared); });
}

// A later batch could race with any global access, and a footprint is read from their witnesses. A
// launch that lies in one batch is not worth the tables for keeping them.
WARPSAN_HD void SiftGlobal(const Pass& pass, uint32_t position) {
  Note& note = pass.sieve.notes[position];
  if (note.deferred || (note.harmless && note.kind != Note::Kind::kGlobal)) return;
  LaunchState* launch = sieve_internal::SiftedLaunchAt(pass, position);
  if (launch == nullptr) return;
  if (note.harmless && launch->spans_batches()) {
    note.keeping = ChooseKeeping(pass, *launch, position);
    note.harmless = note.keeping != Note::kNotKept;
  } else if (launch->wants_footprint) {
    note.harmless = false;
  }
  if (!note.harmless && !launch->in_doubt) launch->in_doubt = true;
}

// Keeps the workers from a deferred block, and finishes one that has nothing left to check, unless
// its signals may matter to another. Uniform.
WARPSAN_HD void RetireSegment(const Pass& pass, uint32_t index, Tally& accesses, Tally& blocks) {
  const uint32_t start = pass.StartOf(index);
  if (pass.sieve.notes[start].deferred) return Once([&] { pass.Finish(index); });
  LaunchState* launch = sieve_internal::SiftedLaunchAt(pass, start);
  if (launch == nullptr) return;
  const bool signals = launch->protocols.track_signals;
  const bool signals_matter = signals &&
                              (!pass.optimizations.Has(Optimization::kBlockRetiring) ||
                               launch->spans_batches() || launch->in_doubt) &&
                              !DropsSignalsOfEndedBlocks(pass, *launch);
  const Segment segment(pass, start);
  PerLane<uint32_t> left;
  PerLane<uint32_t> sifted;
  ForLanes(kAllLanes, [&](int lane) {
    segment.ForShareOfLane(lane, [&](uint32_t position, Note note) {
      if (!note.harmless) ++left[lane];
      if (note.harmless && note.is_access()) ++sifted[lane];
      if (signals && !signals_matter) pass.gate.pending[pass.order[position]] = 0;
    });
  });
  accesses.Add(&pass.batch_status->sifted, SumOf(kAllLanes, sifted));
  const bool is_done = pass.optimizations.Has(Optimization::kBlockRetiring) &&
                       UnionOf(kAllLanes, left) == 0 && !signals_matter &&
                       pass.sieve.notes[start].opens_whole_block;
  if (!is_done) {
    Once([&] {
      if (!launch->needs_workers) launch->needs_workers = true;
    });
    return;
  }
  Once([&] {
    pass.Finish(index);
    if (!launch->started) launch->started = true;
  });
  blocks.Add(&launch->finished_blocks, 1);
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_H_
