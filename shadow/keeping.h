// The sieve's steps that leave witnesses of the global accesses which it has cleared, in a launch
// that spans batches. They follow SiftGlobal, which has chosen each record's Note::Keeping. What
// the Marker takes gets none, unless it fits in packed witnesses that cost next to nothing.

#ifndef WARPSAN_SHADOW_KEEPING_H_
#define WARPSAN_SHADOW_KEEPING_H_

#include <cstdint>

#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/marker.h"
#include "shadow/packer.h"
#include "shadow/pass.h"
#include "shadow/planter.h"
#include "shadow/portable.h"
#include "shadow/record.h"
#include "shadow/scattered_loads.h"
#include "shadow/sieve_tables.h"

namespace warpsan {

namespace keeping_internal {

// Those of the 32 positions from `first` on that are kept in this way. Uniform.
WARPSAN_HD LaneMask KeptBy(const Pass& pass, uint32_t first, Note::Keeping keeping) {
  return LanesWhere(kAllLanes, [&](int lane) {
    const uint32_t position = first + lane;
    if (position >= pass.batch.claimed || pass.sieve.notes[position].keeping != keeping) {
      return false;
    }
    pass.batch.ring.PrefetchPayload(pass.RecordAt(position));
    return true;
  });
}

// The lanes that were not packed go to the workers; or, if the block has ended, all to `planting`.
WARPSAN_HD void LeaveUnpacked(Note& note, LaneMask left, Note::Keeping planting) {
  if (note.age != Note::kEnded) {
    note.lanes = left;
    note.harmless = left == 0;
  } else if (left != 0) {
    note.keeping = planting;
  }
}

// Whether the record now needs no witness. Uniform.
WARPSAN_HD bool MarkLanes(const Pass& pass, LaunchState& launch, const Record& record) {
  const Marker marker(pass, launch);
  return OnceForAll([&] { return marker.Takes(record); }) &&
         marker.MarkLanes(record.lanes,
                          [&](int lane) { return pass.batch.ring.AddressOf(record, lane); }) == 0;
}

}  // namespace keeping_internal

WARPSAN_HD Note::Keeping ChooseKeeping(const Pass& pass, LaunchState& launch, uint32_t position) {
  const Note::Keeping keeping = launch.protocols.track_signals
                                    ? Planter(pass, launch, position).Choose()
                                    : Packer(pass, launch, position).Choose();
  const Optimization needed = launch.protocols.track_signals ? Optimization::kPlanting
                              : keeping == Note::kPackRuns   ? Optimization::kPacking
                                                             : Optimization::kScatteredLoads;
  return pass.optimizations.Has(needed) ? keeping : Note::kNotKept;
}

// Runs for each sorted position.
WARPSAN_HD void KeepRuns(const Pass& pass, uint32_t position) {
  Note& note = pass.sieve.notes[position];
  if (note.keeping != Note::kPackRuns && note.keeping != Note::kPlantRuns) return;
  LaunchState& launch = *pass.LaunchAt(position);
  const Record& record = pass.RecordAt(position);
  const Marker marker(pass, launch);
  const bool marks = marker.Takes(record);
  const bool packs = note.keeping == Note::kPackRuns;
  LaneMask left = packs ? Packer(pass, launch, position).PackRuns(marks) : record.lanes;
  if (marks && left != 0) left = marker.MarkRuns(record, left);
  if (packs) keeping_internal::LeaveUnpacked(note, left, Note::kPlantRuns);
  if (note.keeping == Note::kPlantRuns && left != 0) {
    note.harmless = Planter(pass, launch, position).PlantRuns();
  }
}

// For the 32 positions from `first` on. Each lane of a record waits for memory, so they all go at
// once. Uniform.
WARPSAN_HD void PackLanes(const Pass& pass, uint32_t first) {
  struct Load {
    Record record;
    LaunchState* launch;
    uint32_t shape;
    bool epoch_is_over;
  };
  PerLane<Load> loads;
  LaneMask rest = keeping_internal::KeptBy(pass, first, Note::kPackLanes);
  ForLanes(rest, [&](int lane) {
    const uint32_t position = first + lane;
    LaunchState& launch = *pass.LaunchAt(position);
    loads[lane] = {pass.RecordAt(position), &launch, Packer(pass, launch, position).ShapeOfLanes(),
                   pass.sieve.notes[position].epoch_is_over()};
  });
  for (; rest != 0; rest = WithoutFirstLane(rest)) {
    const Load load = ValueOfLane(loads, FirstLane(rest));
    if (keeping_internal::MarkLanes(pass, *load.launch, load.record)) continue;
    const LaneMask left = ScatteredLoads(pass.pool, pass.code, *load.launch)
                              .Add(pass.batch.ring, load.record, load.shape, load.epoch_is_over);
    Once([&] {
      keeping_internal::LeaveUnpacked(pass.sieve.notes[first + FirstLane(rest)], left,
                                      Note::kPlantLanes);
    });
  }
}

// Likewise, if some launch tracks signals.
WARPSAN_HD void PlantLanes(const Pass& pass, uint32_t first) {
  for (LaneMask rest = keeping_internal::KeptBy(pass, first, Note::kPlantLanes); rest != 0;
       rest = WithoutFirstLane(rest)) {
    const uint32_t position = first + FirstLane(rest);
    LaunchState& launch = *pass.LaunchAt(position);
    if (keeping_internal::MarkLanes(pass, launch, pass.RecordAt(position))) continue;
    const bool planted = Planter(pass, launch, position).PlantLanes();
    Once([&] { pass.sieve.notes[position].harmless = planted; });
  }
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_KEEPING_H_
