// Every atomic of shared memory is a signal, and one whose value is used is an observation too.
// Most are counters, and following them would cost the workers far more than the rest of a block,
// and fill the SyncLog.
//
// A barrier orders all that a signal from an earlier epoch could. So those of an epoch matter only
// if it observes one, and has some access that they could order and the sieve has not cleared.

#ifndef WARPSAN_SHADOW_SIEVE_EPOCH_MUTING_H_
#define WARPSAN_SHADOW_SIEVE_EPOCH_MUTING_H_

#include <cstdint>

#include "shadow/sieve/record_summary.h"
#include "shadow/sieve/sieve_view.h"
#include "shadow/sieve/word_table.h"
#include "shadow/simt/lanes.h"
#include "shadow/trace/instruction.h"
#include "shadow/trace/launch.h"

namespace warpsan {

// Makes inert an epoch's signals and observations of shared memory that stand alone, unless they
// matter. All its accesses of shared memory are proved harmless, and its launch is not pipelined.
// Collective.
WARPSAN_HD void MuteEpoch(const SieveView& view, const LaunchState& launch, EpochSpan epoch,
                          bool has_global_access) {
  const auto for_share_of_lane = [&](int lane, auto visit) {
    epoch.ForShareOfLane(lane, [&](uint32_t position) {
      RecordSummary& summary = view.SummaryAt(position);
      if (summary.kind != RecordSummary::Kind::kShared || summary.inert) return;
      visit(summary,
            view.code.instructions[view.code.Find(launch, view.batch.RecordAt(position).pc)]);
    });
  };
  const LaneMask observers = LanesWhere(has_global_access ? kAllLanes : 0, [&](int lane) {
    bool observes = false;
    for_share_of_lane(lane, [&](const RecordSummary&, const Instruction& instruction) {
      observes |= instruction.roles.observes;
    });
    return observes;
  });
  ForLanes(observers == 0 ? kAllLanes : 0, [&](int lane) {
    for_share_of_lane(lane, [](RecordSummary& summary, const Instruction& instruction) {
      summary.inert = instruction.stands_alone();
    });
  });
}

}  // namespace warpsan

#endif  // WARPSAN_SHADOW_SIEVE_EPOCH_MUTING_H_
