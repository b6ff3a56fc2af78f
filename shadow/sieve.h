// Sifts out of a new batch the accesses that nothing can race with, so that the workers neither
// check them nor keep full witnesses of them. It never finds a race: whatever it cannot clear is
// left to the workers, and so is all of a pipelined launch that has more than cp.async.
//
// The steps below run in order. Each runs for every sorted position or every segment, in parallel.

#ifndef WARPSAN_SHADOW_SIEVE_H_
#define WARPSAN_SHADOW_SIEVE_H_

#include <cstdint>

#include "shadow/atomics.h"
#include "shadow/global_sieve.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/open_copies.h"
#include "shadow/packer.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/race_rule.h"
#include "shadow/segment.h"
#include "shadow/shared_sieve.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

WARPSAN_HD Note::Use UseOfShared(AccessType type) {
  if (type.is_atomic() && !type.traits.hides_value) return Note::kAtomic;
  return type.is_load() ? Note::kRead : Note::kWrite;
}

WARPSAN_HD Note::Rivals RivalsOfGlobal(AccessType type) {
  if (type.is_plain() || type.is_block_scoped() || type.traits.hides_value) return Note::kAll;
  return type.is_volatile() && !type.traits.polled ? Note::kWeakOrVolatileOnes : Note::kWeakOnes;
}

namespace sieve_internal {

// Null if the position holds no record, or the sieve leaves its launch alone.
WARPSAN_HD LaunchState* LaunchAt(const Pass& pass, uint32_t position) {
  if (pass.keys[position] == pass.ignored_key || pass.status->too_many_open_blocks) return nullptr;
  LaunchState* launch = pass.launches.Find(pass.RecordAt(position).launch);
  return !launch->protocols.pipelined() || launch->protocols.has_only_copies() ? launch : nullptr;
}

// Any later batch could race with its global accesses, and a footprint is read from their
// witnesses.
WARPSAN_HD bool NeedsNoWitnesses(const LaunchState& launch) {
  return launch.whole_blocks == launch.blocks && !launch.wants_footprint;
}

// With signals, a witness needs a time of its own. A short launch is not worth the tables.
WARPSAN_HD bool PacksWitnesses(const LaunchState& launch) {
  return launch.whole_blocks != launch.blocks && !launch.protocols.track_signals;
}

WARPSAN_HD bool IsGlobalCandidate(const Pass& pass, uint32_t position) {
  if (pass.sieve.notes[position].kind != Note::Kind::kGlobal) return false;
  const LaunchState& launch = *LaunchAt(pass, position);
  return NeedsNoWitnesses(launch) || PacksWitnesses(launch);
}

// Gives their age to the records from `open_epoch` on. Uniform.
WARPSAN_HD void AgeOpenEpoch(const Pass& pass, const Segment& segment, uint32_t open_epoch) {
  const auto for_each_note = [&](int lane, auto visit) {
    for (uint32_t position = open_epoch + lane; segment.Holds(position); position += kLanes) {
      visit(pass.sieve.notes[position]);
    }
  };
  const LaneMask saw_warp_sync = LanesWhere(kAllLanes, [&](int lane) {
    bool saw = false;
    for_each_note(lane, [&](const Note& note) { saw |= note.syncs_lanes(); });
    return saw;
  });
  const bool has_synced = open_epoch != segment.position() || saw_warp_sync != 0;
  ForLanes(kAllLanes, [&](int lane) {
    for_each_note(
        lane, [&](Note& note) { note.age = has_synced ? Note::kUnknownAge : Note::kAsAtStart; });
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
  if (operation != Operation::kWait || roles.awaits_bulk_reads || roles.awaits_bulk_writes) {
    return kOpaque;
  }
  return whole_warp && record.address <= OpenCopies::kMaxGroupsLeft ? kWait : kOther;
}

WARPSAN_HD uint32_t StartOf(const Pass& pass, uint32_t segment) {
  const uint32_t position = pass.segments[segment];
  return position != kSegmentDone ? position : pass.signal_segments[segment].position;
}

}  // namespace sieve_internal

WARPSAN_HD void NoteRecord(const Pass& pass, uint32_t position) {
  const LaunchState* launch = sieve_internal::LaunchAt(pass, position);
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
  note.harmless = !note.is_access() && note.kind != Note::Kind::kOpaque;
  note.inert = code != kNoCode && pass.code.instructions[code].is_inert();
  if (note.kind == Note::Kind::kWait) note.size_log = record.address;
  if (note.is_access() && code == kNoCode) {
    note.kind = Note::Kind::kOther;
  } else if (IsAccess(operation)) {
    const AccessType type =
        MakeAccessType(operation, record.size_log, pass.code.instructions[code].traits);
    note.use = UseOfShared(type);
    note.rivals = RivalsOfGlobal(type);
  }
  pass.sieve.notes[position] = note;
}

// Uniform.
WARPSAN_HD void SiftShared(const Pass& pass, uint32_t index, SharedSieve& sieve) {
  const uint32_t start = sieve_internal::StartOf(pass, index);
  LaunchState* launch = sieve_internal::LaunchAt(pass, start);
  if (launch == nullptr) return;
  const Segment segment(pass, start);
  const SharedSieve::Extent extent = sieve.Run(*launch, segment);
  if (!extent.is_whole) {
    if (!launch->protocols.track_signals) {
      sieve_internal::AgeOpenEpoch(pass, segment, extent.open_epoch);
    }
    return;
  }
  Once([&] {
    pass.sieve.notes[start].opens_whole_block = 1;
    AtomicAdd(&launch->whole_blocks, 1U);
  });
}

WARPSAN_HD void ClaimLines(const Pass& pass, uint32_t position) {
  if (sieve_internal::IsGlobalCandidate(pass, position)) GlobalSieve(pass, position).Claim();
}

WARPSAN_HD void ContestLines(const Pass& pass, uint32_t position) {
  if (sieve_internal::IsGlobalCandidate(pass, position)) GlobalSieve(pass, position).Contest();
}

WARPSAN_HD void SiftGlobal(const Pass& pass, uint32_t position) {
  Note& note = pass.sieve.notes[position];
  if (sieve_internal::IsGlobalCandidate(pass, position)) {
    LaunchState& launch = *sieve_internal::LaunchAt(pass, position);
    const bool packs = sieve_internal::PacksWitnesses(launch);
    note.harmless = (!packs || Packer(pass, launch, position).CanPack()) &&
                    GlobalSieve(pass, position).IsHarmless();
    note.needs_packing = packs && note.harmless;
  }
  if (note.harmless) return;
  LaunchState* launch = sieve_internal::LaunchAt(pass, position);
  if (launch != nullptr && !launch->in_doubt) launch->in_doubt = true;
}

WARPSAN_HD void PackWitnesses(const Pass& pass, uint32_t position) {
  Note& note = pass.sieve.notes[position];
  if (note.needs_packing == 0) return;
  note.lanes = Packer(pass, *sieve_internal::LaunchAt(pass, position), position).Pack();
  note.harmless = note.lanes == 0;
}

// Finishes a block that has nothing left to check. Its signals matter as long as any block has.
// Uniform.
WARPSAN_HD void RetireSegment(const Pass& pass, uint32_t index) {
  const uint32_t start = sieve_internal::StartOf(pass, index);
  LaunchState* launch = sieve_internal::LaunchAt(pass, start);
  if (launch == nullptr) return;
  const bool signals = launch->protocols.track_signals;
  const bool signals_matter =
      signals && (launch->in_doubt || launch->whole_blocks < launch->blocks);
  const Segment segment(pass, start);
  PerLane<uint32_t> left;
  PerLane<uint32_t> sifted;
  ForLanes(kAllLanes, [&](int lane) {
    for (uint32_t position = start + lane; segment.Holds(position); position += kLanes) {
      const Note note = pass.sieve.notes[position];
      if (!note.harmless) ++left[lane];
      if (note.harmless && note.is_access()) ++sifted[lane];
      if (signals && !signals_matter) pass.gate.pending[pass.order[position]] = 0;
    }
  });
  const uint32_t count = SumOf(kAllLanes, sifted);
  const bool is_done = UnionOf(kAllLanes, left) == 0 && !signals_matter &&
                       pass.sieve.notes[start].opens_whole_block != 0;
  Once([&] {
    AtomicAdd(&pass.batch_status->sifted, count);
    if (!is_done) return;
    (signals ? pass.signal_segments[index].needs : pass.segments[index]) = kSegmentDone;
    launch->started = true;
    AtomicAdd(&launch->finished_blocks, 1U);
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_H_
