// Every atomic of shared memory is a signal, and one whose value is used is an observation too.
// Most are counters, and following them would cost the workers far more than the rest of a block,
// and fill the SyncLog.
//
// A barrier orders all that a signal from an earlier epoch could. So those of an epoch matter only
// if it observes one, and has some access that they could order and the sieve has not cleared.

#ifndef WARPSAN_SHADOW_EPOCH_MUTING_H_
#define WARPSAN_SHADOW_EPOCH_MUTING_H_

#include <cstdint>

#include "shadow/instruction.h"
#include "shadow/lanes.h"
#include "shadow/launch.h"
#include "shadow/pass.h"
#include "shadow/portable.h"
#include "shadow/sieve_tables.h"
#include "shadow/word_table.h"

namespace warpsan {

// Makes inert an epoch's signals and observations of shared memory that stand alone, unless they
// matter. All its accesses of shared memory are harmless, and its launch is not pipelined. Uniform.
WARPSAN_HD void MuteEpoch(const Pass& pass, const LaunchState& launch, EpochSpan epoch,
                          bool has_global_access) {
  const auto for_share_of_lane = [&](int lane, auto visit) {
    epoch.ForShareOfLane(lane, [&](uint32_t position) {
      Note& note = pass.sieve.notes[position];
      if (note.kind != Note::Kind::kShared || note.inert) return;
      visit(note, pass.code.instructions[pass.code.Find(launch, pass.RecordAt(position).pc)]);
    });
  };
  const LaneMask observers = LanesWhere(has_global_access ? kAllLanes : 0, [&](int lane) {
    bool observes = false;
    for_share_of_lane(lane, [&](const Note&, const Instruction& instruction) {
      observes |= instruction.roles.observes;
    });
    return observes;
  });
  ForLanes(observers == 0 ? kAllLanes : 0, [&](int lane) {
    for_share_of_lane(lane, [](Note& note, const Instruction& instruction) {
      note.inert = instruction.stands_alone();
    });
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_EPOCH_MUTING_H_
